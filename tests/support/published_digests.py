"""Digests that others have published, and the implementation that computes them soonest."""

# From SUPERCOP 20260330, and from PQClean's META.yml files.
SABER_SMALL = "7db6234d39aeeac0b47f3c8937a25c26896377684df306f3228e933844abfa90"
SABER_BIG = "b890860371016f2ce2de18971bf8fb6c1bdaf666329e5085b8f5dc431d30b4e3"
SABERX4_SMALL = "e92381032c663989355d85072f529031fb2f9f8fd47bb28337ef078b25cc9549"
SABER_NISTKAT = "c9e2c16f41f162c607a1d5704107159e5e12713b9bb8c356b1d68b216e79096e"
SPHINCS_VECTORS = "7cb7d26fa2354a6ab92a908cb03f31a5ac7677a1c3f32310e6b2a7602cb17f68"


def widest(catalog, primitive):
    runnable = [e for e in catalog.of_primitive(primitive) if not catalog.why_not_runnable(e)]
    on_the_cpu = [e for e in runnable if not e.emulated and e.name != "cuda"]
    return max(on_the_cpu, key=lambda e: e.lanes <= 16 and e.lanes)
