"""A report, as a browser lays it out."""

import weathergage as wg


def test_neither_of_the_first_figures_hides_the_other_on_a_wide_screen(browser, tmp_path):
    study = tmp_path / "study.toml"
    study.write_text(
        'sections = ["overview"]\nroster = ["sloop", "frigate"]\nset = {max_rounds = 2}'
    )
    wg.report(study, out=tmp_path / "report", battles=100)
    page = browser.new_page(viewport={"width": 1100, "height": 900})
    page.goto((tmp_path / "report/index.html").as_uri())
    first, second = (each.bounding_box() for each in page.locator("#overview > figure").all())
    page.close()
    assert first["y"] + first["height"] <= second["y"]
