"""A small, fictional wiki."""

from xml.sax.saxutils import escape, quoteattr


def page(number, title, text, namespace=0):
    target = text.partition("[[")[2].partition("]]")[0].partition("#")[0]
    redirect = f"<redirect title={quoteattr(target)} />" if text.startswith("#REDIRECT") else ""
    return (
        f"<page>\n<title>{escape(title)}</title><ns>{namespace}</ns><id>{number}</id>{redirect}"
        f'<revision><id>9{number}</id><text xml:space="preserve">{escape(text)}</text></revision>\n</page>\n'
    )


def dump(pages, language="en", category="Category", first_id=1):
    stated = f' xml:lang="{language}"' if language else ""
    head = (
        f'<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/"{stated}>\n<siteinfo><namespaces>'
        f'<namespace key="14">{category}</namespace></namespaces></siteinfo>\n'
    )
    rows = (
        page(number, title, text, 4 if title.startswith("Wikipedia:") else 0)
        for number, (title, text) in enumerate(pages.items(), first_id)
    )
    return (head + "".join(rows) + "</mediawiki>\n").encode()


WIKI = {
    "Port Ellery": "{{Infobox settlement|mayor=[[Inès Varga]]}}\n'''Port Ellery''' is a harbour town with a [[quay]].",
    "Inès Varga": "'''Inès Varga''' is mayor of [[Port Ellery|Ellery]].\n[[Category:Living people]]",
    "Ellery Bank": "{{Infobox company}}\n'''Ellery Bank''' is in [[Port Ellery|Ellery]], by the [[quay]].",
    "Quay": "A '''quay''' is a wharf, as at [[port_Ellery]]. [[Ellery Bank|Ellery]] and [[Ellery Bank|Ellery]] own it.",
    "Marlin (ferry)": "The '''Marlin''' sails from [[P.E.]] past Ellery Bank to [[Nowhere|Ellery]].",
    "Marlin": "* [[Marlin (ferry)]], from [[Port Ellery]]\n* [[Ellery Bank]]\n{{disambiguation}}",
    "P.E.": "#REDIRECT [[Ellery Harbour]]",
    "Ellery Harbour": "#REDIRECT [[Port Ellery]]",
    "Tom Varga": "#REDIRECT [[Inès Varga#Family]]",
    "Round": "#REDIRECT [[About]]",
    "About": "#REDIRECT [[Round]]",
    "List of banks": "* [[Ellery Bank]]",
    "Wikipedia:Help": "[[Quay|Helpful name]]",
}

PAGE_PROPS = b"""-- A table of properties
INSERT INTO `page_props` VALUES (1,'defaultsort','Ellery, Port',NULL),(1,'wikibase_item','Q901',NULL),
(3,'wikibase_item','Q903',NULL),(5,'disambiguation','',NULL),(77,'wikibase_item','Q977',NULL);
-- Dump completed
"""
