import pytest

from linreg_app.static_site.output_directory import MANIFEST_NAME, write_site_files


def read_files(directory):
    paths = (path for path in directory.iterdir() if path.name != MANIFEST_NAME)
    return {path.name: path.read_bytes() for path in paths if path.is_file()}


def test_write_site_files_replaces_and_deletes_only_its_own_files(tmp_path):
    (tmp_path / "CNAME").write_bytes(b"mine")
    write_site_files(tmp_path, {"index.html": b"1", "old.html": b"1", "edited.html": b"1"})
    (tmp_path / "edited.html").write_bytes(b"edited")
    write_site_files(tmp_path, {"index.html": b"2", "new.html": b"2"})
    assert read_files(tmp_path) == {
        "CNAME": b"mine",
        "edited.html": b"edited",
        "index.html": b"2",
        "new.html": b"2",
    }
    assert (tmp_path / "index.html").stat().st_mode == (tmp_path / "CNAME").stat().st_mode


@pytest.mark.parametrize(
    "create_conflict",
    [
        lambda path: path.write_bytes(b"mine"),
        lambda path: path.mkdir(),
        lambda path: path.symlink_to(path.with_name("absent")),
    ],
)
@pytest.mark.parametrize("name", ["a.html", "b.html", MANIFEST_NAME])
def test_write_site_files_changes_nothing_on_conflict(tmp_path, name, create_conflict):
    write_site_files(tmp_path, {"index.html": b"1", "a.html": b"1"})
    (tmp_path / name).unlink(missing_ok=True)
    create_conflict(tmp_path / name)
    expected_files = read_files(tmp_path)
    with pytest.raises(FileExistsError, match=name):
        write_site_files(tmp_path, dict.fromkeys(["index.html", "a.html", "b.html"], b"2"))
    assert read_files(tmp_path) == expected_files


def test_write_site_files_can_be_repeated_after_failed_write(tmp_path):
    write_site_files(tmp_path, {"a.html": b"1", "b.html": b"1"})
    with pytest.raises(FileNotFoundError):
        write_site_files(tmp_path, {"a.html": b"2", "absent/c.html": b"2", "b.html": b"2"})
    assert read_files(tmp_path) == {"a.html": b"2", "b.html": b"1"}
    write_site_files(tmp_path, {"a.html": b"3", "b.html": b"3"})
    assert read_files(tmp_path) == {"a.html": b"3", "b.html": b"3"}
