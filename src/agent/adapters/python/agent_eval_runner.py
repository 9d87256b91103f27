"""The result types that adapters written for agent-eval import, where it is not installed."""

from dataclasses import dataclass, field
from typing import Optional


@dataclass
class ToolCall:
    name: str
    args: dict = field(default_factory=dict)
    error: bool = False
    parallel_group: Optional[int] = None


@dataclass
class AgentResult:
    output_text: str = ""
    trace: list = field(default_factory=list)
