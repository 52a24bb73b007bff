"""Running exported step functions in Python, gcc and Octave."""

import runpy
import shutil
import subprocess
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
import pytest

from annsim.export.expression.program import program_of
from annsim.export.formats import export

STRICT = ["-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror"]


def program(name):
    return shutil.which(name) or pytest.skip(f"{name} is not installed")


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, timeout=300)
    assert done.returncode == 0, (done.stdout + done.stderr).decode(errors="replace")[-2000:]
    return done.stdout.decode(errors="replace")


@dataclass
class Calls:
    """Some calls of a project's step function, from a new state, and what they must give."""

    project: object
    rows: np.ndarray  # for each call, the numbers of all its arguments
    expected: np.ndarray
    fields: dict = field(default_factory=dict)  # set after init
    first_checked: int = 0

    @property
    def function(self):
        return program_of(self.project).step

    @property
    def spans(self):
        ends = np.cumsum([0, *(each.size for each in self.function.arguments)]).tolist()
        return list(pairwise(ends))

    def check(self, found):
        found = np.reshape(np.array(found, float), (len(self.rows), -1))[self.first_checked :]
        expected = np.reshape(self.expected, found.shape)
        assert np.isfinite(expected).any()
        np.testing.assert_allclose(found, expected, rtol=0, atol=1e-9)


def check_in_python(calls, folder):
    export(calls.project, folder / "stepped.py")
    module, spans = runpy.run_path(folder / "stepped.py"), calls.spans
    state = module["init"]()
    vars(state).update(calls.fields)
    given = ([row[a] if b == a + 1 else row[a:b] for a, b in spans] for row in calls.rows.tolist())
    calls.check([module["step"](state, *arguments) for arguments in given])


def check_in_c(calls, folder):
    export(calls.project, folder / "stepped.c")
    (count, width), size = calls.rows.shape, calls.function.result.size
    given = ["&state", *(f"row[{a}]" if b == a + 1 else f"row + {a}" for a, b in calls.spans)]
    call = f"out[0] = step({', '.join(given)})" if size == 1 else f"step({', '.join(given)}, out)"
    calls.rows.astype(float).tofile(folder / "rows.bin")
    (folder / "main.c").write_text(f"""
        #include <stdio.h>
        #include "stepped.c"
        int main(void) {{
            State state;
            double row[{width}], out[{size}];
            FILE *file = fopen("rows.bin", "rb");
            init(&state);
            {"".join(f"state.{name} = {value};" for name, value in calls.fields.items())}
            for (int k = 0; k < {count} && fread(row, sizeof row, 1, file); k++) {{
                {call};
                for (int i = 0; i < {size}; i++) printf("%.17g ", out[i]);
            }}
            return 0;
        }}\n""")
    run(program("gcc"), *STRICT, "main.c", "-o", "main", "-lm", cwd=folder)
    calls.check(run(folder / "main", cwd=folder).split())


def check_in_octave(all_calls, folder):
    """Octave is slow to start, so one run does them all."""
    script = []
    for count, calls in enumerate(all_calls):
        name = f"stepped{count}"
        export(calls.project, folder / f"{name}.m")
        np.savetxt(folder / f"{name}.txt", calls.rows, "%.17g")
        given = "".join(f", rows(k, {a + 1}:{b})" for a, b in calls.spans)
        script += [
            f"rows = load('{name}.txt'); state = {name + '()' if calls.fields else '[]'};",
            *(f"state.{field} = {value};" for field, value in calls.fields.items()),
            f"for k = 1:size(rows, 1), [out, state] = {name}(state{given});",
            "printf('%.17g ', out); end; printf('\\n');",
        ]
    (folder / "try_all.m").write_text("\n".join(script))
    lines = run(program("octave-cli"), "--norc", "try_all.m", cwd=folder).splitlines()
    for calls, line in zip(all_calls, lines, strict=True):
        calls.check(line.split())
