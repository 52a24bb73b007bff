"""Made-up series and plant logs, as CSV files."""

import numpy as np

SEASON = 1 + 0.2 * np.sin(np.arange(12) * np.pi / 6) + 0.25 * (np.arange(12) == 11)


def true_sales(months):
    """The sales without noise, some months after January 2016."""
    return (400 + 4 * months) * SEASON[months % 12]


def write_sales(path, shops=("",), n_months=120):
    """Monthly sales from January 2016. Each further shop sells as much again."""
    noise, months = np.random.default_rng(3), np.arange(n_months)
    lines = ["shop,month,sales" if shops[0] else "month,sales"]
    for size, shop in enumerate(shops, 1):
        sales = size * true_sales(months) * np.exp(noise.normal(0, 0.03, n_months))
        for month, value in zip(months, sales, strict=True):
            cells = [shop, f"{2016 + month // 12}-{month % 12 + 1:02}-01", f"{value:.0f}"]
            lines.append(",".join(filter(None, cells)))
    path.write_text("\n".join(lines), encoding="utf-8")
    return path


def steady_level(valve):
    """Where the tank's level comes to rest."""
    return np.sqrt(valve) / 0.3


def write_tank(path, seed=0, heights=None):
    """A valve that is moved in steps, to any height or to some, and a tank's noisy level."""
    chance = np.random.default_rng(seed)
    valve = chance.choice(heights, 50) if heights else chance.uniform(1, 9, 50)
    valve, level = np.repeat(valve, 6), np.full(300, 7.0)
    for k in range(1, 300):
        level[k] = 0.7 * level[k - 1] + np.sqrt(valve[k - 1])
    level += chance.normal(0, 0.02, 300)
    np.savetxt(path, np.c_[valve, level], "%.4f", ",", header="valve,level", comments="")
    return path
