from fastw2v.training._examples import Text
from fastw2v.training.merging import Factors
from fastw2v.training.network import Network

class Learner:
    def __init__(self, text: Text, network: Network, learns: bool, factors: Factors) -> None: ...
