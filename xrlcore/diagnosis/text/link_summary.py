"""The link shares of many rejections, in words."""

from xrlcore.diagnosis.link_summary import LinkSummary
from xrlcore.text import percent, plural

HOW_TO_READ = (
    "A dot is a rejection for which no route had room. Further right, that link did more to keep "
    "the request out; a rejection's shares add up to 100%."
)


def leading_link(found: LinkSummary) -> str:
    """The answer. With no shares to show, why there are none."""
    if len(found.table.requests):
        shares = found.mean_shares
        answer = f"{found.links[shares.argmax()]} has the largest share, {shares.max():.0%}."
        if found.no_room > 2 * len(found.table.requests):
            answer += " But most of what found no room would not fit even in an empty network."
        return answer
    among = f"in {plural(found.requests, 'request')}"
    if found.no_room:
        return "No link has a share: what found no room would not fit even in an empty network."
    if found.had_room:
        return f"Every rejection {among} had room, so no link is to blame."
    return f"No rejection {among}."


def coverage(found: LinkSummary) -> str:
    """What the plot shows, and which rejections it leaves out."""
    shown = len(found.table.requests)
    text = f"{plural(shown, 'rejection')} in {plural(found.requests, 'request')}."
    if never := found.no_room - shown:
        text += f" Another {never:,} would not fit even in an empty network."
    if found.had_room:
        share = percent(found.had_room / (found.had_room + found.no_room))
        text += f" {share} of its rejections had room, and are not shown."
    return text
