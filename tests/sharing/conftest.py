import numpy as np
import pandas as pd
import pytest

from linreg_app.analysis.analysis import Analysis
from linreg_app.analysis.study import create_study
from linreg_app.features.data.study_migration import build_file_source
from linreg_app.tables import read_table


@pytest.fixture(scope="session")
def shop_csv():
    """A monthly series. Each text cell starts with "Secret", so a test can search for a leak."""
    rng, row_count = np.random.default_rng(0), 48
    frame = pd.DataFrame(
        {
            "month": pd.date_range("2020-01-01", periods=row_count, freq="MS"),
            "town": np.resize(["Secret A", "Secret B", "Secret C"], row_count),
            "staff": rng.choice(["Secret Ann", "Secret Bo"], row_count),
            "email": [f"Secret{index}@example.com" for index in range(row_count)],
        }
        | {name: rng.uniform(1, 9, row_count).round(2) for name in ("price", "ads", "rain", "rent")}
    )
    frame["sales"] = (frame["price"] ** 2 + 3 * frame["ads"] + rng.normal(size=row_count)).round(2)
    return frame.to_csv(index=False).encode()


@pytest.fixture
def shop_analysis(shop_csv):
    study = create_study(
        build_file_source(shop_csv, "shop.csv"), "sales", ("price", "month", "town")
    )
    return Analysis(read_table(shop_csv, "shop.csv"), study)
