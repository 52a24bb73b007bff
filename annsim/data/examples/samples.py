"""The real data sets that ship with annsim. resources/samples/README.md has their licences."""

from dataclasses import dataclass
from importlib.resources import as_file, files

from annsim.data.dataset import Dataset
from annsim.data.readers.read import read_table
from annsim.i18n import N_, _


@dataclass(frozen=True)
class SampleTable:
    """A classification table that ships with annsim, as resources/samples/`name`.csv."""

    name: str
    title: str
    credit: str

    def load(self) -> Dataset:
        with as_file(files("annsim.resources") / "samples" / f"{self.name}.csv") as path:
            table = read_table(path)
        table = table.with_roles([table.columns[-1].name], task="classification")
        return Dataset.prepare(table.but(name=_(self.title), notes=(_(self.credit),), guesses=()))


SAMPLES = {
    sample.name: sample
    for sample in (
        SampleTable("iris", N_("Iris flowers"), N_("From Fisher (1936), through scikit-learn.")),
        SampleTable(
            "penguins",
            N_("Penguins"),
            N_("From Gorman, Williams and Fraser (2014) and Palmer Station LTER; CC0."),
        ),
        SampleTable(
            "digits",
            N_("Handwritten digits"),
            N_("8×8 pictures from Alpaydin (1998), through scikit-learn."),
        ),
    )
}
