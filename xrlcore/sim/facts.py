"""What a scenario says, in sentences and figures for its owner to check."""

from __future__ import annotations

from xrlcore.network.inventory import reserved_slots
from xrlcore.network.topology import Topology
from xrlcore.sim.scenario import Scenario
from xrlcore.text import percent, plural, some, span


def describe(topology: Topology) -> str:
    return (
        f"{plural(len(topology.nodes), 'node')}, {plural(len(topology.links), 'link')} and "
        f"{topology.total_km:,.0f} km of fibre"
    )


def scenario_facts(scenario: Scenario, with_traffic: bool = True) -> list[str]:
    """Plain text, which may hold users' names."""
    sharing = "in each direction" if scenario.spectrum != "shared" else "for both directions"
    formats = [
        f"{m.name} to {m.reach_km:,.0f} km" if m.reach_km else f"{m.name} at any length"
        for m in sorted(scenario.modulations, key=lambda m: -m.bits)
    ]
    limit = f" No route may exceed {scenario.max_km:,.0f} km." if scenario.max_km else ""
    mix = span((rate for rate, _ in scenario.bit_rates), "g")
    real = f" ({scenario.real_load:,.0f} real)" if scenario.truncate_holding else ""
    slots = f"{plural(scenario.slots, 'slot')} of {scenario.slot_ghz:g} GHz a fibre, {sharing}."
    if scenario.guard_slots:
        slots += f" A lightpath adds {plural(scenario.guard_slots, 'guard slot')}."
    modes = some(formats, 8)
    if scenario.transceivers:
        modes = plural(len(scenario.transceivers), "transceiver mode")
    facts = [slots, f"{modes}.{limit}"]
    if scenario.lightpaths:
        facts.append(f"{plural(len(scenario.lightpaths), 'lightpath')} lit at the start.")
    if with_traffic and scenario.load:
        facts.append(
            f"{scenario.load:,g} Erlang{real} in requests of {mix} Gb/s, spread "
            f"{'by a traffic matrix' if scenario.traffic else 'evenly over all pairs'}."
        )
    return facts


def real_network_facts(scenario: Scenario) -> list[str]:
    """Plain text, which may hold users' names. Empty for a scenario that uses none of it."""
    topology, facts = scenario.topology, []
    links = topology.links
    if several := [topology.link_label(at) for at, link in enumerate(links) if link.fibres > 1]:
        facts.append(f"More than one fibre on {plural(len(several), 'link')}: {some(several)}.")
    if gsnrs := [link.gsnr_db for link in links if link.gsnr_db is not None]:
        which = "" if len(gsnrs) == len(links) else f", on {len(gsnrs)} of {len(links)} links"
        facts.append(f"Link GSNR is {min(gsnrs):.1f} to {max(gsnrs):.1f} dB{which}.")
    if modes := scenario.transceivers:
        names = some([f"{mode.name} in {mode.ghz:g} GHz" for mode in modes], 8)
        facts.append(f"{plural(len(modes), 'transceiver mode')}: {names}.")
        if any(mode.gsnr_db is not None for mode in modes):
            margin = f"A margin of {scenario.margin_db:g} dB" if scenario.margin_db else "No margin"
            facts.append(f"{margin} is added to each mode's required GSNR.")
    band = f"the spectrum from {scenario.thz(0):.10g} to {scenario.thz(scenario.slots):.10g} THz"
    if scenario.lightpaths:
        count = plural(len(scenario.lightpaths), "lightpath")
        facts.append(f"Lit at the start: {count}, on {percent(lit_share(scenario))} of {band}.")
    if scenario.reserved:
        count = plural(len(scenario.reserved), "range")
        facts.append(f"Reserved: {count}, on {percent(_reserved_share(scenario))} of {band}.")
    return facts


def network_json(scenario: Scenario) -> dict[str, object]:
    topology = scenario.topology
    return {
        "name": topology.name,
        "nodes": len(topology.nodes),
        "links": len(topology.links),
        "total_km": round(topology.total_km, 6),
        "components": max(topology.parts) + 1,
        "geographic": topology.geographic,
        "demands": len(topology.demands),
        "labels": topology.labels,
        "fibres": sum(link.fibres for link in topology.links),
        "gsnr_db": [link.gsnr_db for link in topology.links],
        "modes": len(scenario.transceivers or ()),
        "reserved": len(scenario.reserved),
        "lightpaths": len(scenario.lightpaths),
    }


def lit_share(scenario: Scenario) -> float:
    """Of the slots of all fibres, those that the inventory holds at time 0."""
    lit = sum(entry.slots * (len(entry.nodes) - 1) for entry in scenario.lightpaths)
    return lit / (scenario.directions * _fibre_slots(scenario))


def _reserved_share(scenario: Scenario) -> float:
    band = (1 << scenario.slots) - 1
    by_link = reserved_slots(scenario.topology, scenario.reserved)
    links = zip(scenario.topology.links, by_link, strict=True)
    reserved = sum(link.fibres * (bits & band).bit_count() for link, bits in links)
    return reserved / _fibre_slots(scenario)


def _fibre_slots(scenario: Scenario) -> int:
    return scenario.slots * sum(link.fibres for link in scenario.topology.links)
