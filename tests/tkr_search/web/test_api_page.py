"""Swagger UI in a browser. `visit` fails a test on a breach of the policy, or a request to another origin."""

import json

from playwright.sync_api import expect


def open_route(page, path):
    route = page.locator(".opblock", has=page.locator(f'[data-path="{path}"]'))
    route.locator(".opblock-summary-control").click()
    return route


def execute(page, route):
    """The request that the page sent, and the reply as the page shows it."""
    with page.expect_response("**/api/**") as sent:
        route.locator("button", has_text="Execute").click()
    reply = route.locator(".live-responses-table")
    expect(reply.locator("tbody .response-col_status")).to_contain_text(str(sent.value.status))
    return sent.value.request, json.loads(reply.locator("pre").first.text_content())


def test_lists_are_sent_and_files_come_whole(visit, api, examples):
    authors = [each.value for each in examples.count("author", 2).counts]
    page = visit(api, "/docs")
    expect(page.locator(".opblock")).to_have_count(len(api.get("/openapi.json").json()["paths"]))
    route = open_route(page, "/api/size")
    for author in authors:
        route.locator('[data-param-name="author"]').locator("button", has_text="Add string item").click()
        route.locator('[data-param-name="author"] input').last.fill(author)
    _, shown = execute(page, route)
    assert shown["posts"] == examples.size(author=authors).posts > examples.size(author=authors[0]).posts

    route = open_route(page, "/api/ask")
    body = json.loads(route.locator("textarea").input_value()) | {"author": authors, "min_score": 0}
    route.locator("textarea").fill(json.dumps(body))
    request, shown = execute(page, route)
    assert request.post_data_json == body and shown == api.post("/api/ask", json=body).json()
    assert shown["question"] == "Who is the mayor?"

    route = open_route(page, "/api/export")
    route.locator("button", has_text="Execute").click()
    with page.expect_download() as download:
        route.locator("a", has_text="Download file").click()
    assert download.value.path().read_bytes().endswith(api.get("/api/export").content[3:])


def test_the_page_uses_the_explorers_token_or_takes_one(visit, guarded):
    page = visit(guarded, "/#/ask")
    page.locator("[name=token]").fill("open-sesame")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("Ask")
    page.locator("nav a", has_text="API").click()
    route = open_route(page, "/api/health")
    assert execute(page, route)[1]["posts"] == 161
    page.locator(".auth-wrapper .authorize").click()
    page.locator(".modal-ux button", has_text="Logout").click()
    page.locator(".modal-ux input").fill("wrong")
    page.locator(".modal-ux .authorize").click()
    page.locator(".modal-ux .btn-done").click()
    assert "Bearer TOKEN" in execute(page, route)[1]["error"]
