"""The language models that plan and write research, one file a back end."""

from searchport.providers.models.base import Completion, Model, Prompt, Stop, WroteNothing
from searchport.providers.models.bedrock import Bedrock
from searchport.providers.models.gemini import Gemini
from searchport.providers.models.openrouter import OpenRouter

__all__ = ["MODELS", "Completion", "Model", "Prompt", "Stop", "WroteNothing", "token_units"]

MODELS: tuple[type[Model], ...] = (OpenRouter, Gemini, Bedrock)


def token_units(sent: float, written: float) -> dict[str, float]:
    return {"model_input": sent / 1e6, "model_output": written / 1e6}
