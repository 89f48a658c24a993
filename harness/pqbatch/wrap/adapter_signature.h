/* The part of adapter.c for a signature scheme. */
#define KIND PQBATCH_KIND_SIGNATURE

#ifdef WRAPPED_SIGN_ATTACHED_CALL
FUNCTION(sign_attached, SIGN_ATTACHED)
RUN(sign_attached, call_sign_attached, SIGN_ATTACHED, PQBATCH_ERROR, 2, {SK, MSG}, 1, {SM})
#endif

#ifdef WRAPPED_SIGN_CALL

#define LONGEST_SIG WRAPPED_SIG_BYTES
FUNCTION(sign, SIGN)
FUNCTION(verify, VERIFY)
RUN(sign, call_sign, SIGN, PQBATCH_ERROR, 2, {SK, MSG}, 1, {SIG})
RUN(verify, call_verify, VERIFY, PQBATCH_REJECTED, 3, {PK, MSG, SIG}, 0, {0})

#else

/* The code has signed messages only. A signature is one with the message cut out, which begins
 * after WRAPPED_MESSAGE_AT bytes of signature, or after all there are. Where the scheme does not
 * carry the message as it is, nothing is cut, and a signature grows with its message. */
#define LONGEST_SIG (WRAPPED_SIG_BYTES + (WRAPPED_MESSAGE_IS_PLAIN ? 0 : WRAPPED_LONGEST_MESSAGE))

static size_t carried(const group* g, size_t lane) {
  return WRAPPED_MESSAGE_IS_PLAIN ? g->length[MSG][lane] : 0;
}

static size_t before_message(size_t sig_length) {
  const size_t most = WRAPPED_MESSAGE_AT;
  return sig_length < most ? sig_length : most;
}

/* Gives each lane a row for a signed message. */
static void lay_out(scratch* state, group* g, int field, size_t sig_room) {
  size_t longest = 0;
  for (size_t lane = 0; lane < g->width; ++lane) {
    longest = g->length[MSG][lane] > longest ? g->length[MSG][lane] : longest;
  }
  for (size_t lane = 0; lane < g->width; ++lane) {
    g->at[field][lane] = rows(state, field, sig_room + longest) + lane * (sig_room + longest);
    g->length[field][lane] = 0;
  }
}

static int sign_and_cut(scratch* state, group* g) {
  lay_out(state, g, SM, WRAPPED_SIG_BYTES);
  const int result = call_sign_attached(state, g);
  for (size_t lane = 0; lane < g->width && result == 0; ++lane) {
    const uint8_t* sm = g->at[SM][lane];
    const size_t cut = carried(g, lane), length = g->length[SM][lane] - cut;
    const size_t head = before_message(length);
    if (length > LONGEST_SIG || memcmp(sm + head, g->at[MSG][lane], cut) != 0) {
      g->status[lane] = 1;
      continue;
    }
    memcpy(g->at[SIG][lane], sm, head);
    memcpy(g->at[SIG][lane] + head, sm + head + cut, length - head);
    g->length[SIG][lane] = length;
  }
  return result;
}

static int join_and_open(scratch* state, group* g) {
  size_t sig_room = LONGEST_SIG;
  for (size_t lane = 0; lane < g->width; ++lane) {
    sig_room = g->length[SIG][lane] > sig_room ? g->length[SIG][lane] : sig_room;
  }
  lay_out(state, g, SM, sig_room);
  lay_out(state, g, OPENED, sig_room); /* the code may use as much of it as sm has bytes */
  for (size_t lane = 0; lane < g->width; ++lane) {
    uint8_t* sm = g->at[SM][lane];
    const size_t length = g->length[SIG][lane], cut = carried(g, lane);
    const size_t head = before_message(length);
    memcpy(sm, g->at[SIG][lane], head);
    memcpy(sm + head, g->at[MSG][lane], cut);
    memcpy(sm + head + cut, g->at[SIG][lane] + head, length - head);
    g->length[SM][lane] = length + cut;
  }
  const int result = WRAPPED_OPEN_CALL(g);
  for (size_t lane = 0; lane < g->width && result == 0; ++lane) {
    const size_t length = g->length[MSG][lane];
    g->status[lane] |= g->length[OPENED][lane] != length ||
                       memcmp(g->at[OPENED][lane], g->at[MSG][lane], length) != 0;
  }
  return result;
}

RUN(sign, sign_and_cut, SIGN_ATTACHED, PQBATCH_ERROR, 2, {SK, MSG}, 1, {SIG})
RUN(verify, join_and_open, OPEN, PQBATCH_REJECTED, 3, {PK, MSG, SIG}, 0, {0})

#endif

#define MSG_FIELD FIELD("msg", 0, PQBATCH_FIELD_VARIABLE)
#define SIG_FIELD FIELD("sig", LONGEST_SIG, PQBATCH_FIELD_VARIABLE)

static const pqbatch_field sign_inputs[] = {SK_FIELD, MSG_FIELD};
static const pqbatch_field sign_outputs[] = {SIG_FIELD};
static const pqbatch_field verify_inputs[] = {PK_FIELD, MSG_FIELD, SIG_FIELD};
#ifdef WRAPPED_SIGN_ATTACHED_CALL
static const pqbatch_field attached_outputs[] = {
    FIELD("sm", WRAPPED_SIG_BYTES, PQBATCH_FIELD_VARIABLE)};
#endif

static const pqbatch_operation operations[] = {
    {OPERATION("keygen", run_keygen), OUTPUTS(key_pair)},
    {OPERATION("sign", run_sign), INPUTS(sign_inputs), OUTPUTS(sign_outputs)},
    {OPERATION("verify", run_verify), INPUTS(verify_inputs)},
#ifdef WRAPPED_SIGN_ATTACHED_CALL
    {OPERATION("sign-attached", run_sign_attached), INPUTS(sign_inputs), OUTPUTS(attached_outputs),
     .flags = PQBATCH_OPERATION_UNTIMED},
#endif
};
