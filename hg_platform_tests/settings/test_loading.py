import pytest

from hg_platform.errors import InputError
from hg_platform.settings.loading import load_settings, remember


def test_options_come_before_variables_and_those_before_the_file(tmp_path, monkeypatch):
    (tmp_path / "settings.toml").write_text(
        'medline = "s3://file/m"\nmesh = "s3://file/d"\nwatchlist = "pairs.csv"\n[models]\nseed = 3\n',
        "utf-8-sig",
    )
    monkeypatch.setenv("HG_HOME", str(tmp_path))
    monkeypatch.setenv("HG_MEDLINE", "s3://variable/m")
    monkeypatch.setenv("HG_MESH", "s3://variable/d")
    monkeypatch.setenv("HG_MODELS__SET_GNN__MAX_EPOCHS", "7")

    settings = load_settings(medline="nlm", mesh=None)

    assert (settings.medline, settings.mesh, settings.watchlist) == (
        "nlm",
        "s3://variable/d",
        f"{tmp_path}/pairs.csv",
    )
    assert (settings.models.seed, settings.models.set_gnn.max_epochs) == (3, 7)


def test_remembered_paths_hold_from_any_folder_and_keep_the_users_comments(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = tmp_path / "home/settings.toml"
    path.parent.mkdir()
    path.write_text("[models]\nseed = 3  # Agreed with the lab.\n")
    remember(load_settings("home", medline="mirror/", files="1-3"), ["medline", "files"])
    monkeypatch.chdir("/")

    settings = load_settings(tmp_path / "home")
    assert (settings.medline, settings.file_numbers, settings.models.seed) == (
        f"{tmp_path}/mirror",
        range(1, 4),
        3,
    )
    assert "# Agreed with the lab." in path.read_text()
    assert path.stat().st_mode & 0o077 == 0


def test_the_file_takes_a_bare_number_and_a_dagster_home_beside_it(tmp_path):
    (tmp_path / "settings.toml").write_text('files = 7\ndagster_home = "runs"\n')
    settings = load_settings(tmp_path)
    assert (settings.file_numbers, settings.dagster_home) == (range(7, 8), tmp_path / "runs")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("medlin = 'secret'", "medlin: Extra inputs"),
        ("rank_by = 'secret'", "rank_by: Input should be 'default', 'set_gnn' or 'interhg'"),
        ("store = 'gs://secret'", "store: .*a folder or an s3:// address"),
        ("store = 's3://key:se/secret@bucket'", "store: .*credentials in AWS_"),
        ("medline = ''", "medline: .*it is empty"),
        ("files = 'secret'", "files: .*such as 1-10"),
        ("medline = secret", "is not valid TOML"),
    ],
)
def test_a_wrong_setting_is_named_without_its_value(tmp_path, text, message):
    (tmp_path / "settings.toml").write_text(text)
    with pytest.raises(InputError, match=message) as error:
        load_settings(tmp_path)
    assert "secret" not in str(error.value)
