"""Swagger UI in a browser. `visit` fails a test on a breach of the policy, or a request to another origin."""

import json

from playwright.sync_api import expect

from tkr_search.web.guards import Access


def open_route(page, path):
    route = page.locator(".opblock", has=page.locator(f'[data-path="{path}"]'))
    route.locator(".opblock-summary-control").click()
    return route


def execute(page, route):
    """The request that the page sent, and the reply as the page shows it."""
    with page.expect_response("**/api/**") as sent:
        route.get_by_role("button", name="Execute").click()
    reply = route.locator(".live-responses-table")
    expect(reply.locator("tbody .response-col_status")).to_contain_text(str(sent.value.status))
    return sent.value.request, json.loads(reply.locator("pre").first.text_content())


def test_a_list_is_sent_in_a_query_and_in_a_body(visit, api, examples):
    authors = [each.value for each in examples.count("author", 2).counts]
    page = visit(api, "/docs")
    expect(page.locator(".opblock")).to_have_count(18)
    route = open_route(page, "/api/count")
    route.get_by_placeholder("by", exact=True).fill("author")
    for author in authors:
        route.locator('[data-param-name="author"]').get_by_role("button", name="Add string item").click()
        route.locator('[data-param-name="author"] input').last.fill(author)
    _, shown = execute(page, route)
    assert [each["value"] for each in shown["counts"]] == authors

    route = open_route(page, "/api/ask")
    body = json.loads(route.locator("textarea").input_value()) | {"author": authors, "min_score": 0}
    route.locator("textarea").fill(json.dumps(body))
    request, shown = execute(page, route)
    assert request.post_data_json == body and shown == api.post("/api/ask", json=body).json()
    assert shown["question"] == "Who is the mayor?"


def test_a_long_reply_is_shown_whole(visit, api):
    page = visit(api, "/docs")
    route = open_route(page, "/api/search")
    route.get_by_placeholder("sort").fill("oldest")
    route.get_by_placeholder("limit").fill("200")
    assert len(execute(page, route)[1]["posts"]) == 161
    route = open_route(page, "/api/export")
    route.get_by_role("button", name="Execute").click()
    with page.expect_download() as download:
        route.get_by_role("link", name="Download file").click()
    assert download.value.path().read_bytes().endswith(api.get("/api/export").content[3:])


def test_the_page_takes_the_token(visit, serve):
    page = visit(serve(access=Access("open-sesame")), "/docs")
    route = open_route(page, "/api/health")
    assert "Bearer TOKEN" in execute(page, route)[1]["error"]
    page.get_by_role("button", name="Authorize", exact=True).click()
    page.locator(".modal-ux input").fill("open-sesame")
    page.locator(".modal-ux .authorize").click()
    page.locator(".modal-ux .btn-done").click()
    assert execute(page, route)[1]["posts"] == 161


def test_the_page_uses_the_token_that_the_explorer_was_given(visit, serve):
    page = visit(serve(access=Access("open-sesame")))
    page.get_by_label("Token", exact=True).fill("open-sesame")
    page.keyboard.press("Enter")
    page.get_by_role("link", name="API").click()
    route = open_route(page, "/api/concepts/{hashtag}")
    route.get_by_placeholder("hashtag").fill("OsselbyFlood")
    assert execute(page, route)[1]["words"] == "osselby flood"
