"""What a visitor does on the page."""

from playwright.sync_api import expect

FIRST_LOAD = 600_000  # models may have to be downloaded and converted


def ask(page, question, photo=None, wait=True):
    if photo:
        page.set_input_files("#photo input", photo)
    page.fill("#question textarea", question)
    page.press("#question textarea", "Enter")
    if wait:
        # The predicate must not be a promise: that counts as true at once.
        store = page.evaluate_handle("import('./gom/static/store.js')")
        page.wait_for_function("([store, text]) => store.current()?.question === text", arg=[store, question])
        expect(page.locator("[data-condition][data-state=done][data-stale=false]")).to_have_count(3, timeout=FIRST_LOAD)


def triplets(page):
    return page.locator("#triplets > ul:not(.dropped) .triplet")


def answer(page, condition):
    return page.locator(f"[data-condition='{condition}']")


def on_screen(page, x, y):
    """Where a point of the drawing (long side 640) is on the screen."""
    script = "([x, y]) => { const p = new DOMPoint(x, y).matrixTransform(document.querySelector('#overlay > svg').getScreenCTM()); return [p.x, p.y]; }"
    return page.evaluate(script, [x, y])


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=4)
    page.mouse.up()


def middle(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def save(page, kind, path):
    page.click("#save-menu summary")
    with page.expect_download(timeout=120_000) as download:
        page.click(f"[data-export={kind}]")
    download.value.save_as(path)
    return path
