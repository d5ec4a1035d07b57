import csv
import re

import numpy as np
import pytest
from playwright.sync_api import expect

import untaught
from tests.playground import tables
from untaught import simulate

expect.set_options(timeout=90_000)
ODD = ["</script>", "<b>bold</b>", "=1+1", "<img src=x onerror=alert(1)>", "__proto__"]
TRANSFER = """(files) => {
  const held = new DataTransfer();
  for (const [name, bytes] of Object.entries(files)) held.items.add(new File([new Uint8Array(bytes)], name));
  return held;
}"""


def choose(page, name, content):
    page.click("#tab-file")
    page.set_input_files("#chooser", {"name": name, "mimeType": "text/csv", "buffer": content})


def drop(page, files):
    held = page.evaluate_handle(TRANSFER, {name: list(content) for name, content in files.items()})
    page.dispatch_event("body", "drop", {"dataTransfer": held})


def shows(page, words):
    """The result is current, and its command has these words."""
    expect(page.locator("#found[aria-busy=false] #command")).to_contain_text(words)


def download(page, name):
    with page.expect_download() as event:
        page.click(f"[data-download='{name}']")
    assert event.value.suggested_filename == name
    return event.value.path()


def set_option(page, label, text):
    page.get_by_label(label, exact=True).fill(text)
    page.keyboard.press("Enter")


@pytest.fixture
def birds(page):
    """The penguins, in three groups."""
    page.click("#tab-file")
    page.click("#example")
    set_option(page, "Number of groups", "3")
    shows(page, "-k 3")
    return page


def test_a_table_is_corrected_weighed_named_reloaded_and_taken_away(birds, penguins):
    page = birds
    page.get_by_label("Name of group 1").fill("Gentoos")
    set_option(page, "Number of groups", "2")
    page.get_by_label("Role of year").select_option("ignored")
    page.get_by_label("Weight of body_mass_g").press("ArrowRight")
    words = "untaught explore penguins.csv -k 2 --name 'group 1=Gentoos' --as year=ignored --weight body_mass_g=1.25"
    shows(page, words)
    expect(page.get_by_label("Weight of body_mass_g")).to_be_focused()
    page.reload()
    shows(page, words)
    expect(page.get_by_label("Role of year")).to_have_value("ignored")
    expect(page.locator("#found #profile")).to_contain_text("Gentoos")
    with download(page, "rows.csv").open() as file:
        assert {row["species"] for row in csv.DictReader(file) if row["class"] == "Gentoos"} == {"Gentoo"}
    assert "Gentoos" in untaught.load(download(page, "model.untaught")).apply(penguins)["class"]
    page.click("#undo")
    expect(page.get_by_label("Weight of body_mass_g")).to_have_value("1")
    page.click("#redo")
    page.get_by_label("Role of year").select_option("")
    shows(page, "Gentoos' --weight body_mass_g=1.25")
    page.set_viewport_size({"width": 360, "height": 740})
    for tab in ("file", "range", "shapes"):
        page.click(f"#tab-{tab}")
        page.wait_for_function("() => document.documentElement.scrollWidth <= innerWidth")


def test_groups_are_compared_merged_split_opened_and_lassoed(birds):
    page = birds
    for number in (0, 2):
        page.get_by_label(f"Select group {number}").check()
    page.click("#compare")
    expect(page.locator("#contrast")).to_contain_text("What sets group 0 apart from group 2")
    page.keyboard.press("Escape")
    page.click("#merge")
    shows(page, "--merge 'group 0,group 2'")
    page.get_by_label("Split group 1").click()
    shows(page, "--split 'group 1'")
    page.click("#undo")
    page.get_by_label("Open group 1").click()
    expect(page.locator("#found header")).to_contain_text("124 rows")
    expect(page.locator(".slice-tools").first).to_have_text("Select")
    page.get_by_role("button", name="Back to all rows").click()
    expect(page.locator("#found header")).to_contain_text("344 rows")
    page.click("#lasso")
    page.locator("#chart-map").scroll_into_view_if_needed()
    box = page.locator("#chart-map").bounding_box()
    for at, (across, down) in enumerate([(0.01, 0.1), (0.5, 0.1), (0.5, 0.99), (0.01, 0.99)]):
        page.mouse.move(box["x"] + across * box["width"], box["y"] + down * box["height"])
        at or page.mouse.down()
    page.mouse.up()
    expect(page.locator("#contrast")).to_contain_text(re.compile(r"What sets these [12]?\d\d rows apart from the rest"))


def test_a_weight_that_is_refused_can_be_taken_back(page):
    choose(page, "ids.csv", b"id,x\n" + "".join(f"{at},{at % 7 + 20 * (at % 2)}\n" for at in range(60)).encode())
    page.get_by_label("Role of id").select_option("number")
    page.get_by_label("Weight of id").fill("2")
    shows(page, "id=2")
    page.get_by_label("Role of id").select_option("")
    expect(page.locator("#file-problem")).to_contain_text("has a weight")
    page.get_by_label("Weight of id").fill("1")
    expect(page.locator("#found[aria-busy=false] #command")).to_have_text("untaught explore ids.csv")
    page.get_by_role("button", name="Review the strangest rows").click()  # although none is flagged
    shows(page, "untaught anomalies")


def test_an_edit_that_cannot_be_made_is_said_and_taken_back(page):
    choose(page, "same.csv", b"a,b\n" + b"1,1\n" * 40 + b"9,9\n" * 30)
    page.get_by_label("Split segment 1").click()
    expect(page.locator("#file-problem")).to_contain_text("split")
    expect(page.locator("#found[aria-busy=false] #command")).to_have_text("untaught explore same.csv")


def test_a_mark_changes_the_list(page):
    choose(page, "sorts.csv", tables.two_sorts())
    page.click("#ask-anomalies")
    expect(page.locator("#anomalies h2")).to_contain_text("8 ")
    page.get_by_label("Row 1 is fine").click()
    shows(page, "--fine 1")
    expect(page.locator("#anomalies h2")).to_contain_text("4 ")
    page.get_by_label("Remove the mark of row 1").click()
    expect(page.locator("#anomalies h2")).to_contain_text("8 ")


def test_a_wrong_drop_loses_nothing_and_its_message_is_in_sight(birds):
    page = birds
    page.locator("#command").scroll_into_view_if_needed()
    for files, words in [({"a.pdf": tables.PDF}, "not a table"), ({"a.csv": b"a\n1", "b.csv": b"a\n1"}, "one table")]:
        drop(page, files)
        expect(page.locator("#file-problem")).to_contain_text(words)
        expect(page.locator("#file-problem")).to_be_in_viewport()
        shows(page, "penguins.csv -k 3")
    drop(page, {"log.csv": tables.sales_log()})
    shows(page, "untaught rfm log.csv")
    expect(page.get_by_label("Customer", exact=True)).to_have_value("customer")
    expect(page.locator("#shapes .key")).to_have_css("display", "block")  # the report's styles stay in its tab
    page.click("#undo")
    shows(page, "penguins.csv -k 3")


def test_a_new_tab_takes_up_earlier_work_and_leaves_the_first_alone(birds, chromium, server):
    with chromium.new_page() as other:
        other.goto(server.address)
        other.click("#tab-file")
        other.locator("#earlier-work button").first.click()
        shows(other, "penguins.csv -k 3")
        set_option(other, "Number of groups", "2")
        shows(other, "-k 2")
    assert "-k 3" in download(birds, "report.html").read_text()


def test_a_name_that_is_typed_as_a_run_ends_is_whole(birds):
    page, held = birds, []
    page.route("**/api/work/show", lambda route: route.continue_() if held else held.append(route))
    with page.expect_request("**/api/work/show"):
        page.get_by_label("Weight of year").fill("0.75")
    page.get_by_label("Name of group 1").press_sequentially("Long ")
    held[0].continue_()
    shows(page, "year=0.75")
    page.keyboard.type("flippers")
    shows(page, "'group 1=Long flippers'")


def test_a_workbook_s_sheets_are_listed_with_their_first_rows(page):
    choose(page, "shop.xlsx", tables.workbook())
    expect(page.get_by_label("Sheet")).to_have_value("Customers")
    page.get_by_label("Sheet").select_option("Products")
    expect(page.get_by_role("columnheader", name="Products only")).to_be_visible()
    shows(page, "--sheet Products")


def test_users_text_stays_text(page):
    rng = np.random.default_rng(0)
    lines = [f"{ODD[at % 3]},{','.join(map(str, rng.normal(9 * (at % 3), 1, 4).round(2)))}" for at in range(150)]
    choose(page, "<b>a.csv", "\n".join([",".join(ODD), *lines]).encode())
    shows(page, "_b_a.csv")
    expect(page.locator(".column b")).to_have_text(ODD)
    expect(page.locator("#groups")).to_contain_text("</script>")
    page.get_by_label("Weight of __proto__").fill("2")
    shows(page, "--weight __proto__=2")
    page.get_by_label("Name of group 0").fill("=2+2<i>")
    shows(page, "=2+2<i>")
    page.get_by_label("Select group 0").check()
    page.click("#compare")
    expect(page.locator("#contrast")).to_contain_text("<b>bold</b>")
    assert page.locator("#file :is(img, script[src], b b, li b, td b, pre *)").count() == 0
    page.keyboard.press("Escape")
    with download(page, "rows.csv").open() as file:
        cells = {cell for row in csv.reader(file) for cell in row}
    assert {"'=1+1", "'=2+2<i>", "</script>"} <= cells
    assert not any(cell.startswith("=") for cell in cells)


def test_a_dropped_file_that_is_misread_can_be_mended(page):
    text = "when,x\n" + "".join(f"0{1 + at % 9}/0{1 + at % 7}/20{10 + at % 11},{at % 13}\n" for at in range(60))
    drop(page, {"days.csv": text.encode()})
    expect(page.locator("#file-problem")).to_contain_text("Dates: dmy")
    page.get_by_label("Dates", exact=True).select_option("dmy")
    shows(page, "untaught explore days.csv --dates dmy")
    expect(page.locator("#file-problem")).to_be_hidden()


def test_long_work_shows_progress_and_can_be_cancelled(page):
    choose(page, "large.csv", simulate.make("mixed", 200_000).to_frame().write_csv().encode())
    expect(page.locator("#working")).to_contain_text("Finding")
    page.click("#cancel")
    expect(page.locator("#working")).to_contain_text("Cancelled")
    expect(page.locator("#retry")).to_be_focused()
    expect(page.locator("#found")).to_be_hidden()
