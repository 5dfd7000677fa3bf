"""The manual leads nowhere that is gone, quotes true messages, and has no untested example."""

import re
import unittest

from pages import PAGES, SOURCE, examples


def prose(page):
    return re.sub(r"^```.*?^```$", "", page.read_text(), flags=re.M | re.S)


def anchors(page):
    titles = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


def text_of(*patterns):
    return "".join(file.read_text() for pattern in patterns for file in SOURCE.glob(pattern))


class PagesTest(unittest.TestCase):
    def test_links_lead_somewhere(self):
        for page in PAGES:
            for link, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose(page)):
                with self.subTest(f"{page.name}: {link}#{anchor}"):
                    target = page.parent / link if link else page
                    self.assertTrue(target.exists())
                    self.assertTrue(not anchor or anchor in anchors(target))

    def test_the_readme_lists_every_page(self):
        for page in PAGES[1:]:
            self.assertIn(f"](docs/{page.name}) |", prose(PAGES[0]))

    def test_quoted_messages_are_the_librarys(self):
        code = text_of("capi/*.cpp", "src/**/*.cpp", "cuda/*.cpp", "python/libspla/*.py")
        code = re.sub(r'"\s+f?"', "", code)
        messages = re.findall(r"^\| `(.*?)` \|", text_of("docs/troubleshooting.md"), re.M)
        self.assertTrue(messages)
        self.assertEqual([message for message in messages if message not in code], [])

    def test_every_example_is_run(self):
        runners = text_of("tests/docs/*.c*", "tests/python/test_docs.py")
        self.assertEqual([name for name in examples() if f'{name}"' not in runners], [])
