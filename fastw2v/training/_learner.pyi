from fastw2v.training._chooser import Chooser
from fastw2v.training.network import Network

class Learner:
    def __init__(self, chooser: Chooser, network: Network) -> None: ...
