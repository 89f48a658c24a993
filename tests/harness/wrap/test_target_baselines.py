"""`make bench` must find the baselines of its targets where no library is installed."""

import fnmatch
import sys

from pqbatch.wrap.peers import all_peers
from support import ROOT

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib


def is_fetched(peer):
    if not (peer.adapter and peer.adapter.library):
        return True
    crate = peer.adapter.library.crate
    return bool(crate) and not any(fnmatch.fnmatch(peer.primitive, glob) for glob in crate.lacks)


def test_a_target_asks_for_an_own_build_exactly_where_nothing_fetches_its_baseline():
    peers = all_peers()
    asks = [
        (peers[name], target.get("own_build", False))
        for target in tomllib.loads((ROOT / "benchmarks/targets.toml").read_text())["targets"]
        for primitive in target["primitives"]
        if (name := f"{primitive}/{target['baseline']}") in peers
    ]
    assert {own_build for _, own_build in asks} == {True, False}
    assert [str(peer) for peer, own_build in asks if is_fetched(peer) == own_build] == []
