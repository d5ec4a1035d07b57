from . import metrics as metrics
from . import simulate as simulate
from .core.errors import InputError as InputError
from .core.errors import LimitError as LimitError
from .core.pool import threads as threads
from .estimators.encoder import TableEncoder as TableEncoder
from .estimators.gaussian_mixture import GaussianMixture as GaussianMixture
