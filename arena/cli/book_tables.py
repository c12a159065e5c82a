"""Books and their audit, in words."""

import textwrap
from collections.abc import Iterable, Sequence
from itertools import groupby

from pilot.rpg.books import Book, Shelf, SkillTarget, Step
from pilot.rpg.books.audit import Audit

EXCERPT = 70


def contents(book: Book) -> dict[str, str | int]:
    parts = {"cards": book.cards, "places": book.chapters, "quests": book.quests, "steps": book.steps}
    return {"title": book.title, "pages": book.pages, **{name: len(part) for name, part in parts.items()}}


def show_contents(books: Iterable[Book]) -> None:
    for book in books:
        counts = ((name, count) for name, count in contents(book).items() if isinstance(count, int))
        print(f"{book.title}:", ", ".join(f"{n:,} {name[:-1] if n == 1 else name}" for name, n in counts))


def show_audit(found: Audit, shelf: Shelf) -> None:
    print(f"\nSome goal is withheld in {found.withholding:,} of {found.combinations:,} combinations of facts.\n")
    print(f"{'goal':<9} {'withheld':>14}  licence")
    for each in found.goals:
        card = each.licence
        licence = f"{card.cite}: {textwrap.shorten(card.text, EXCERPT, placeholder='…')}" if card else "no page"
        print(f"{each.goal:<9} {f'{each.withheld:,} of {each.applicable:,}':>14}  {licence}")
    print()
    for title, names in (
        ("Places", found.places),
        ("Quests", found.quests),
        ("People", found.people),
        ("Skills", list(map(_skill, shelf.skills))),
        ("Perks", [perk.name for perk in shelf.perks]),
    ):
        print(f"{title} ({len(names)}): {'; '.join(names) or 'none'}")


def _skill(target: SkillTarget) -> str:
    if target.value is None:
        return target.skill
    return f"{target.skill} to {target.value}" if target.value else f"nothing on {target.skill}"


def show_steps(steps: Sequence[Step]) -> None:
    for quest, group in groupby(steps, lambda step: step.quest):
        print(f"\n{quest or 'No quest'}")
        for step in group:
            print(f"  p. {step.card.page:<3} {describe(step)}")


def describe(step: Step) -> str:
    def quoted(lines: Sequence[str]) -> str:
        return ", ".join(f'"{line}"' for line in lines)

    target = step.target or ("" if step.kind == "go" else "all")
    parts = (
        f"{step.kind} {f'{step.count} ' if step.count > 1 else ''}{target}".strip(),
        step.aliases and f"alias {quoted(step.aliases)}",
        step.place and f"{'from' if step.kind == 'go' else 'in'} {step.place}",
        step.heading,
        step.point and "at ({:g}, {:g})".format(*step.point),
        step.say and f"say {quoted(step.say)}",
        step.avoid and f"never {quoted(step.avoid)}",
        step.gains and f"gains {', '.join(step.gains)}",
        step.effect and f"{step.effect} the quest",
        step.level and f"from level {step.level}",
        step.until_level and f"until level {step.until_level}",
        step.optional and "optional",
    )
    return " · ".join(str(part) for part in parts if part)
