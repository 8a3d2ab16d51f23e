"""The answer is for the setup that the page shows."""

from playwright.sync_api import expect

from benchmarks.site import link, seat, wait_for_the_engine

FEW = {"b": seat("frigate", "raker"), "battles": "100"}


def stats(visitor, key):
    return [(each["name"], each[key]) for each in visitor.result()["ships"]["a"]]


def test_a_change_stays_with_its_ship(visit):
    fleet = [{"ship": each} for each in ("frigate", "galleon", "sloop")]
    visitor = visit(link(a={"fleet": fleet, "strategy": "raker"}, **FEW))
    a = visitor.side("a")
    visitor.unfold("Stats and wounds", a)
    a.get_by_label("Change").select_option("2")
    a.get_by_label("shoot", exact=True).fill("7")
    visitor.button("Remove frigate").first.click()
    assert stats(visitor, "shoot") == [("galleon", 7), ("sloop", 2)]
    a.get_by_label("Change").select_option("2")
    a.get_by_label("shoot", exact=True).fill("5")
    for count in ("", "2"):
        a.get_by_label("How many").first.fill(count)
    assert stats(visitor, "shoot") == [("galleon", 7), ("galleon", 4), ("sloop", 5)]
    visitor.button("Remove galleon").click()
    expect(a.get_by_label("shoot", exact=True)).to_have_value("5")

    a.get_by_label("fate points").fill("6")
    a.get_by_role("button", name="Add a ship").click()
    a.get_by_label("Ship", exact=True).nth(1).select_option("merchantman")
    assert stats(visitor, "fate_points") == [("sloop", 6), ("merchantman", 0)]
    visitor.can_be_read()
    visitor.follow(visitor.copied_link())
    assert stats(visitor, "shoot") == [("sloop", 5), ("merchantman", 1)]


def test_a_field_that_a_view_does_not_use_does_not_block_it(visit):
    bad = {"set": {"b.shoot": "lots"}, "strategies": "[mine", "battles": "x", "win": "200%"}
    visitor = visit(link("roster", **bad, play="raker", cell_battles="20"))
    visitor.answered()
    visitor.follow(link("encounter", **bad | {"strategies": "", "win": ""}))
    visitor.answered("idle")
    visitor.field("Chance, in %").fill("200%")
    assert "lots" not in visitor.answered("mistaken")
    visitor.field("Chance, in %").fill("60%")
    visitor.button("Build the encounter").click()
    visitor.field("Chance, in %").fill("65%")
    expect(visitor.messages).to_contain_text("The search for opponents was stopped")


def test_what_is_typed_while_the_engine_loads(visit, browser):
    context, held = browser.new_context(), []
    context.route("**/*.wasm", lambda route: held.append(route))
    visitor = visit(context=context)
    b = visitor.side("b")
    visitor.unfold("Stats and wounds", b)
    b.get_by_label("Ship", exact=True).select_option("frigate")
    expect(b.get_by_label("boxes", exact=True)).to_have_value("3")
    b.get_by_label("boxes", exact=True).fill("4")
    b.get_by_label("Strategy").select_option("raker")
    assert "Loading the engine" in visitor.summary.inner_text()
    context.unroute("**/*.wasm")
    assert visitor.result()["ships"]["b"][0]["boxes"] == 4


def test_an_engine_that_does_not_arrive_can_be_tried_again(visit, browser):
    context = browser.new_context()
    faults = [
        lambda route: route.abort(),
        lambda route: route.fulfill(response=route.fetch(), content_type="text/plain"),
        lambda route: route.fulfill(
            body=route.fetch().body()[:99999], content_type="application/wasm"
        ),
    ]
    context.route(
        "**/pyodide.asm.wasm", lambda route: faults.pop(0)(route) if faults else route.continue_()
    )
    visitor = visit(context=context)
    for _ in range(3):
        expect(visitor.page.get_by_role("alert")).to_contain_text("The engine stopped")
        expect(visitor.page.get_by_text("Loading the engine")).to_have_count(0)
        visitor.button("Try again").click()
    wait_for_the_engine(visitor.page)
    assert not faults
    expect(visitor.page.get_by_role("alert")).to_have_count(0)


def test_a_phone_gets_two_workers(visit, browser):
    context = browser.new_context(is_mobile=True, has_touch=True)
    context.add_init_script('Object.defineProperty(navigator, "hardwareConcurrency", { value: 8 })')
    visitor = visit(
        link(a=seat("sloop", "captain"), b=seat("galleon", "captain"), battles="9999999"),
        context=context,
    )
    visitor.answered("waiting")
    with visitor.page.expect_worker():
        visitor.button("Run it").click()
    visitor.page.wait_for_timeout(1000)
    assert len(visitor.page.workers) == 2
