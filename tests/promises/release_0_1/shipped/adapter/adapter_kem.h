/* The part of adapter.c for a KEM. */
#define KIND PQBATCH_KIND_KEM
#define CT_FIELD FIELD("ct", WRAPPED_CT_BYTES, 0)
#define SS_FIELD FIELD("ss", WRAPPED_SS_BYTES, PQBATCH_FIELD_SECRET)

FUNCTION(encaps, ENCAPS)
FUNCTION(decaps, DECAPS)
RUN(encaps, call_encaps, ENCAPS, PQBATCH_REJECTED, 1, {PK}, 2, {CT, SS})
RUN(decaps, call_decaps, DECAPS, PQBATCH_REJECTED, 2, {SK, CT}, 1, {SS})

static const pqbatch_field encaps_inputs[] = {PK_FIELD};
static const pqbatch_field encaps_outputs[] = {CT_FIELD, SS_FIELD};
static const pqbatch_field decaps_inputs[] = {SK_FIELD, CT_FIELD};
static const pqbatch_field decaps_outputs[] = {SS_FIELD};

static const pqbatch_operation operations[] = {
    {OPERATION("keygen", run_keygen), OUTPUTS(key_pair)},
    {OPERATION("encaps", run_encaps), INPUTS(encaps_inputs), OUTPUTS(encaps_outputs)},
    {OPERATION("decaps", run_decaps), INPUTS(decaps_inputs), OUTPUTS(decaps_outputs)},
};
