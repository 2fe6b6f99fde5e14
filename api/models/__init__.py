from api.models import machines
from api.models.tokens import Token

__all__ = ["Token", "machines"]
