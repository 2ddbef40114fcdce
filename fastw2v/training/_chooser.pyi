from fastw2v.training._examples import Planner
from fastw2v.training.network import Network
from fastw2v.training.private_rows import Privacy

class Chooser:
    def __init__(
        self, planner: Planner, network: Network, learns: bool, privacy: Privacy
    ) -> None: ...
