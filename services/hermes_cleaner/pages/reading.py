from hermes.settings import Settings
from hermes_cleaner.content import Content, tidy
from hermes_cleaner.html_text import parse_html


def read_page(html: str, url: str | None, settings: Settings) -> Content:
    article = parse_html(html).article()
    return Content(tidy(article.text), article.title, url=url or article.canonical)
