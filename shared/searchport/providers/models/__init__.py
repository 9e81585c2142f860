"""The language models that plan and write research, one file a back end."""

from searchport.providers.models.base import Completion, Model, Prompt, Stop, WroteNothing

__all__ = ["Completion", "Model", "Prompt", "Stop", "WroteNothing"]
