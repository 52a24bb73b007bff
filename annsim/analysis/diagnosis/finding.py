"""What a check of the diagnosis gives."""

from dataclasses import dataclass

from annsim.project.faults import Fix


@dataclass(frozen=True)
class Finding:
    """What the diagnosis says of a run, with a fix if it found one."""

    name: str  # for scripts, so never translated
    sentence: str  # what is wrong
    fix: Fix | None = None

    def as_json(self) -> dict[str, str | None]:
        fix = self.fix.label if self.fix else None
        return {"name": self.name, "sentence": self.sentence, "cure": fix}
