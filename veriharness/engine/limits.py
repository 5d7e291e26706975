"""What a run may use. Any of it may change when a run is resumed."""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from veriharness.errors import InputError, suggest
from veriharness.interfaces.sandbox import SandboxLimits
from veriharness.protocol.models import StageLimits
from veriharness.views.pool import READ_SECONDS

DEFAULT_TURNS = 60
DEFAULT_SECONDS = 3600.0


class Limits(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    turns: int | None = Field(default=None, gt=0)
    seconds: float | None = Field(default=None, gt=0)
    retries: int = Field(default=6, ge=0)
    concurrency: int = Field(default=8, gt=0)
    requests_per_minute: float | None = Field(default=None, gt=0)
    read_seconds: float = Field(default=READ_SECONDS, gt=0, le=86_400)
    command_seconds: float = Field(default=SandboxLimits.seconds, gt=0)
    memory_mb: int = Field(default=SandboxLimits.memory_mb, gt=0)
    processes: int = Field(default=SandboxLimits.processes, gt=0)
    output_mb: int = Field(default=SandboxLimits.output_mb, gt=0)
    disk_mb: int = Field(default=SandboxLimits.disk_mb, gt=0)

    @classmethod
    def parse(cls, given: dict[str, Any]) -> "Limits":
        for name in sorted(given.keys() - cls.model_fields.keys()):
            raise InputError(f"Unknown limit '{name}'. {suggest(name, cls.model_fields)}")
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            fault = error.errors()[0]
            raise InputError(
                f"The limit {fault['loc'][0]} cannot be {fault['input']}: {fault['msg']}."
            ) from error

    def for_stage(self, stage: StageLimits) -> tuple[int, float]:
        """Turns and seconds for one conversation."""
        return self.turns or stage.turns or DEFAULT_TURNS, self.seconds or stage.seconds or DEFAULT_SECONDS

    def for_sandbox(self) -> SandboxLimits:
        return SandboxLimits(
            seconds=self.command_seconds,
            memory_mb=self.memory_mb,
            processes=self.processes,
            output_mb=self.output_mb,
            disk_mb=self.disk_mb,
        )
