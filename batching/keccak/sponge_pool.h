// SHA-3 and SHAKE (FIPS 202) of unlike messages, side by side.
//
// Each lane of one Keccak state is a sponge of its own, with its own rate, length and progress. A
// step advances every busy lane by a block. A lane that is done can take another message at once,
// so a long or unlucky neighbour holds up nobody.
#pragma once

#include "batching/base/wipe.h"
#include "batching/keccak/sponge.h"

namespace pqbatch {

// 32 bytes, then whole 64-bit words, then up to seven bytes that are given by value.
struct SpongeInput {
  const std::uint8_t* head;
  const std::uint8_t* body = nullptr;
  std::size_t body_bytes = 0;
  std::uint64_t trailer = 0;  // little-endian
  unsigned trailer_bytes = 0;
  // It is whole blocks, and not the end of the message. Ask for no output, and then `resume`.
  bool is_open = false;
};

// The state of a lane after part of a message, kept while the rest is not yet known.
struct Absorbed {
  std::uint64_t words[keccak::kWords];
};

// Bit i stands for lane i.
using LaneSet = unsigned;

PQBATCH_INLINE std::size_t lowest_lane(LaneSet lanes) { return __builtin_ctz(lanes); }

// While the busy lanes lie within NarrowLanes aligned ones, those alone are permuted.
// Time depends on the lengths and the order of the calls alone.
template <class Isa, std::size_t Lanes, std::size_t NarrowLanes, std::size_t OutputBlocks = 3>
class SpongePool {
 public:
  static constexpr std::size_t kLongestOutput = OutputBlocks * kShake128.rate;
  // With 64 bytes or more that a reader may run over into.
  static constexpr std::size_t kOutputRoom = (kLongestOutput + 127) / 64 * 64;

  SpongePool() {
    wipe(state_);
    wipe(jobs_);
  }
  SpongePool(const SpongePool&) = delete;
  SpongePool& operator=(const SpongePool&) = delete;
  ~SpongePool() {
    wipe(state_);
    wipe(narrow_);
    wipe(outputs_);
  }

  bool has_room() const { return busy_ != (1U << Lanes) - 1; }
  LaneSet busy() const { return busy_; }

  // Takes a free lane, and returns it. The input is read during the steps that follow.
  PQBATCH_INLINE std::size_t start(SpongeMode mode, const SpongeInput& input, std::size_t length) {
    const std::size_t lane = lowest_lane(~busy_);
    resume(lane, mode, input, length);
    busy_ |= 1U << lane;
    fresh_ |= 1U << lane;
    return lane;
  }

  // Gives a lane the next part of an open input. That part has no head.
  PQBATCH_INLINE void resume(std::size_t lane, SpongeMode mode, const SpongeInput& input,
                             std::size_t length) {
    const std::uint64_t suffix = std::uint64_t{mode.suffix} << (8 * input.trailer_bytes);
    jobs_[lane] = {input.head, input.body, input.body_bytes / 8, input.trailer | suffix, mode.rate,
                   length,     0,          input.is_open};
    absorbing_ |= 1U << lane;
  }

  // Releases a lane that has absorbed an open input, so that it need not wait for the next part.
  PQBATCH_NOINLINE void suspend(std::size_t lane, Absorbed& kept) {
    const Rows<std::uint8_t> words = words_of(lane);
    for (std::size_t w = 0; w < keccak::kWords; ++w) {
      kept.words[w] = load<std::uint64_t>(words[w]);
    }
    release(lane);
  }

  // As `resume`, in a free lane, which it returns.
  PQBATCH_NOINLINE std::size_t restart(const Absorbed& kept, SpongeMode mode,
                                       const SpongeInput& input, std::size_t length) {
    const std::size_t lane = lowest_lane(~busy_);
    const Rows<std::uint8_t> words = words_of(lane);
    for (std::size_t w = 0; w < keccak::kWords; ++w) {
      store(words[w], kept.words[w]);
    }
    resume(lane, mode, input, length);
    busy_ |= 1U << lane;
    return lane;
  }

  // Takes steps until some busy lanes have their output, and returns those. Each needs `extend`,
  // `resume`, `suspend` or `release` before the next call.
  PQBATCH_INLINE LaneSet advance() {
    if constexpr (NarrowLanes < Lanes) {
      const std::size_t first = lowest_lane(busy_) / NarrowLanes * NarrowLanes;
      if (busy_ >> first >> NarrowLanes == 0) {
        return advance_narrowly(first);
      }
      if (narrow_first_ != kNoLane) {
        widen();
      }
    }
    return take_steps(state_, 0);
  }

  // Good until the next `advance`. At least 64 bytes past its end may be read.
  const std::uint8_t* output(std::size_t lane) const { return outputs_[lane]; }
  std::size_t length(std::size_t lane) const { return jobs_[lane].length; }

  // While no lane is busy, the caller may borrow these rows of kOutputRoom bytes.
  OutRows idle_outputs() { return rows_of(outputs_); }

  // Asks for the next bytes of a stream, whose output so far was whole blocks.
  void extend(std::size_t lane, std::size_t length) { jobs_[lane].length = length; }

  void release(std::size_t lane) { busy_ &= ~(1U << lane); }

  // Releases a lane that is not done.
  void abandon(std::size_t lane) {
    release(lane);
    absorbing_ &= busy_;
    fresh_ &= busy_;
    jobs_[lane].squeezed = 0;
  }

 private:
  static constexpr std::size_t kNoLane = Lanes;
  static constexpr std::size_t kHeadWords = 4;
  // The words of a block for which absorbing is unrolled.
  static constexpr std::size_t kUsualWords = kSha3_256.rate / 8;

  struct Job {
    const std::uint8_t* head;
    const std::uint8_t* body;  // what is left of it
    std::size_t body_words;
    std::uint64_t ending;  // the trailer and the suffix
    std::size_t rate;
    std::size_t length;  // of the output
    std::size_t squeezed;
    bool is_open;
  };

  template <std::size_t Width>
  static PQBATCH_INLINE std::uint8_t* word_of(keccak::State<Width>& state, std::size_t lane,
                                              std::size_t word) {
    return reinterpret_cast<std::uint8_t*>(state.words) + 8 * (Width * word + lane);
  }

  PQBATCH_INLINE Rows<std::uint8_t> words_of(std::size_t lane) {
    if (lane / NarrowLanes * NarrowLanes == narrow_first_) {
      return {word_of(narrow_, lane - narrow_first_, 0), 8 * NarrowLanes};
    }
    return {word_of(state_, lane, 0), 8 * Lanes};
  }

  PQBATCH_NOINLINE void widen() {
    std::uint8_t* const wide = word_of(state_, narrow_first_, 0);
    PQBATCH_UNROLL
    for (std::size_t w = 0; w < keccak::kWords; ++w) {
      store(wide + 8 * Lanes * w, narrow_.words[w]);
    }
    narrow_first_ = kNoLane;
  }

  // Lanes that were narrow before are idle by now, so their words may be dropped.
  PQBATCH_NOINLINE void narrow(std::size_t first) {
    const std::uint8_t* const wide = word_of(state_, first, 0);
    PQBATCH_UNROLL
    for (std::size_t w = 0; w < keccak::kWords; ++w) {
      std::memcpy(&narrow_.words[w], wide + 8 * Lanes * w, 8 * NarrowLanes);
    }
    narrow_first_ = first;
  }

  PQBATCH_NOINLINE LaneSet advance_narrowly(std::size_t first) {
    if (narrow_first_ != first) {
      narrow(first);
    }
    return take_steps(narrow_, first);
  }

  // Here and below, `state` holds the lanes from `first` on, and all busy ones are among them.
  template <std::size_t Width>
  PQBATCH_INLINE LaneSet take_steps(keccak::State<Width>& state, std::size_t first) {
    if (fresh_ != 0) {
      clear_fresh_lanes(state, first, std::make_index_sequence<Width>{});
    }
    LaneSet complete = 0;
    while (complete == 0) {
      for (LaneSet rest = absorbing_; rest != 0; rest &= rest - 1) {
        absorb_block(state, first, lowest_lane(rest));
      }
      fresh_ = 0;
      keccak::permute<Isa>(state);
      complete = busy_ == absorbing_ ? 0 : squeeze_blocks(state, first);
    }
    return complete;
  }

  static PQBATCH_INLINE void add(std::uint8_t* word, std::uint64_t value) {
    __asm__("" : "+r"(value));  // or gcc gathers a lane's words into vectors, which is slower
    store(word, load<std::uint64_t>(word) ^ value);
  }

  template <std::size_t Width, std::size_t... Lane>
  PQBATCH_INLINE void clear_fresh_lanes(keccak::State<Width>& state, std::size_t first,
                                        std::index_sequence<Lane...> /*lanes*/) const {
    using Word = typename keccak::State<Width>::Word;
    const Word keep = (((Word{} + (fresh_ >> first)) >> Word{Lane...}) & 1) - 1;
    PQBATCH_UNROLL
    for (Word& word : state.words) {
      word &= keep;
    }
  }

  template <std::size_t Width>
  PQBATCH_INLINE void absorb_block(keccak::State<Width>& state, std::size_t first,
                                   std::size_t lane) {
    using Word = typename keccak::State<Width>::Word;
    Job& job = jobs_[lane];
    std::uint8_t* word = word_of(state, lane - first, 0);
    std::size_t room = job.rate / 8;
    if ((fresh_ >> lane & 1U) != 0) {
      const std::uint8_t* const head = job.head;
      PQBATCH_UNROLL
      for (std::size_t w = 0; w < kHeadWords; ++w, word += sizeof(Word)) {
        store(word, load<std::uint64_t>(head + 8 * w));
      }
      room -= kHeadWords;
    }
    const std::size_t words = job.body_words < room ? job.body_words : room;
    const std::uint8_t* const body = job.body;
    job.body += 8 * words;
    job.body_words -= words;
    if (words == kUsualWords) {
      PQBATCH_UNROLL
      for (std::size_t w = 0; w < kUsualWords; ++w) {
        add(word + sizeof(Word) * w, load<std::uint64_t>(body + 8 * w));
      }
    } else {
      for (std::size_t w = 0; w < words; ++w) {
        add(word + sizeof(Word) * w, load<std::uint64_t>(body + 8 * w));
      }
    }
    if (words < room) {
      add(word + sizeof(Word) * words, job.ending);
      add(word + sizeof(Word) * (room - 1), std::uint64_t{1} << 63U);
      absorbing_ &= ~(1U << lane);
    } else if (job.body_words == 0 && job.is_open) {
      absorbing_ &= ~(1U << lane);
    }
  }

  // The words of all lanes are transposed together, as many as any lane wants. What a lane did not
  // want lands past its output so far.
  template <std::size_t Width>
  PQBATCH_INLINE LaneSet squeeze_blocks(const keccak::State<Width>& state, std::size_t first) {
    std::uint8_t* to[Width];
    PQBATCH_UNROLL
    for (std::size_t lane = 0; lane < Width; ++lane) {
      to[lane] = outputs_[first + lane] + jobs_[first + lane].squeezed;
    }
    LaneSet complete = 0;
    std::size_t most = 0;
    for (LaneSet rest = busy_ & ~absorbing_; rest != 0; rest &= rest - 1) {
      Job& job = jobs_[lowest_lane(rest)];
      const std::size_t wanted = job.length - job.squeezed;
      const bool is_last = wanted <= job.rate;
      const std::size_t bytes = is_last ? wanted : job.rate;
      most = bytes > most ? bytes : most;
      job.squeezed = is_last ? 0 : job.squeezed + bytes;
      complete |= is_last ? rest & -rest : 0;
    }
    for (std::size_t w = 0; 8 * w < most; w += Width) {
      typename keccak::State<Width>::Word tile[Width];
      PQBATCH_UNROLL
      for (std::size_t i = 0; i < Width; ++i) {
        tile[i] = state.words[w + i];
      }
      transpose<std::uint64_t>(tile);
      PQBATCH_UNROLL
      for (std::size_t lane = 0; lane < Width; ++lane) {
        store(to[lane] + 8 * w, tile[lane]);
      }
    }
    return complete;
  }

  alignas(64) std::uint8_t outputs_[Lanes][kOutputRoom];
  keccak::State<Lanes> state_;
  // The lanes from narrow_first_ on are here, and not in `state_`, until another lane is busy.
  keccak::State<NarrowLanes> narrow_;
  std::size_t narrow_first_ = kNoLane;
  Job jobs_[Lanes];
  LaneSet busy_ = 0;
  LaneSet absorbing_ = 0;  // of the busy ones
  LaneSet fresh_ = 0;      // of those: not yet stepped
};

}  // namespace pqbatch
