"""An agent-based simulator of consensus protocols for large groups.

Names load on first use, so that `abm --help` need not wait for Mesa and NumPy.
"""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from abm.agents import DecisionMaker as DecisionMaker
    from abm.agents import Moderator as Moderator
    from abm.behaviors import Behavior as Behavior
    from abm.behaviors import Trait as Trait
    from abm.calibration.fitting import fit as fit
    from abm.calibration.forecasting import forecast as forecast
    from abm.common.errors import InputError as InputError
    from abm.common.errors import SettingsWarning as SettingsWarning
    from abm.common.settings import setting as setting
    from abm.experiments.batch import batch as batch
    from abm.experiments.compare import compare as compare
    from abm.experiments.contracts import check_behavior as check_behavior
    from abm.experiments.contracts import check_protocol as check_protocol
    from abm.experiments.explanation import Explanation as Explanation
    from abm.experiments.explanation import explain as explain
    from abm.experiments.run import run as run
    from abm.experiments.storage import load as load
    from abm.experiments.study import Study as Study
    from abm.meeting import Advice as Advice
    from abm.meeting import Assessment as Assessment
    from abm.meeting import Grouping as Grouping
    from abm.meeting import per_member as per_member
    from abm.model import ConsensusModel as ConsensusModel
    from abm.protocols import Protocol as Protocol
    from abm.results import Results as Results
    from abm.scenario import Scenario as Scenario
    from abm.stages import Clustering as Clustering
    from abm.stages import Consensus as Consensus
    from abm.stages import Feedback as Feedback
    from abm.stages import Penalty as Penalty
    from abm.stages import Selection as Selection
    from abm.stages import Weighting as Weighting
    from abm.stages.selection.tfidf import tfidf_weights as tfidf_weights

_HOMES = {
    "Advice": "meeting",
    "Assessment": "meeting",
    "Grouping": "meeting",
    "per_member": "meeting",
    "setting": "common.settings",
    "Clustering": "stages",
    "Consensus": "stages",
    "Feedback": "stages",
    "Penalty": "stages",
    "Selection": "stages",
    "Weighting": "stages",
    "Behavior": "behaviors",
    "ConsensusModel": "model",
    "DecisionMaker": "agents",
    "InputError": "common.errors",
    "Moderator": "agents",
    "Protocol": "protocols",
    "Results": "results",
    "Scenario": "scenario",
    "SettingsWarning": "common.errors",
    "Study": "experiments.study",
    "Trait": "behaviors",
    "batch": "experiments.batch",
    "check_behavior": "experiments.contracts",
    "check_protocol": "experiments.contracts",
    "compare": "experiments.compare",
    "explain": "experiments.explanation",
    "Explanation": "experiments.explanation",
    "fit": "calibration.fitting",
    "forecast": "calibration.forecasting",
    "load": "experiments.storage",
    "run": "experiments.run",
    "tfidf_weights": "stages.selection.tfidf",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(f"abm.{_HOMES[name]}"), name)
    if name.isidentifier() and not name.startswith("_") and find_spec(f"abm.{name}"):
        return import_module(f"abm.{name}")
    raise AttributeError(f"module 'abm' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
