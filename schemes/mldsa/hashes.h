// All of ML-DSA's hashing (FIPS 204, sections 3.7 and 7.3) on one pool of Keccak lanes.
//
// A caller asks for tasks, each of which is one hash or several alike. Nothing runs until it takes
// a step, and then every free lane is given the most urgent hash that waits, of whatever item.
// The schedule depends on the lengths, and on what the samplers' times do.
#pragma once

#include "batching/keccak/sponge_pool.h"
#include "schemes/common/message.h"
#include "schemes/mldsa/sampling.h"

namespace pqbatch::mldsa {

// A task's inputs and outputs, and the task itself, must stay in place until it is done.
struct Task {
  // In the order of their urgency. Each of the first three is a lone chain of permutations that
  // holds up its item, and the others are there to fill the lanes beside those.
  enum Kind : std::uint8_t { kDigest, kMu, kChallenge, kSecrets, kMasks, kEntries };

  PQBATCH_INLINE bool is_done() const { return unfinished == 0; }

  Kind kind;
  std::size_t unfinished;
  std::size_t unstarted;
  SpongeInput input;  // of the next hash, whose trailer is its number
  std::uint8_t* out;  // likewise
  std::size_t out_bytes;
  const Message* message;  // for kMu
  Task* next;              // in the queue
};

template <class Backend>
class Hashes {  // NOLINT(clang-analyzer-optin.performance.Padding): a call has only one
  using Isa = typename Backend::Isa;
  using P = WidePoly<Isa>;
  using Uniform = UniformSampler<Isa>;
  using Pool = SpongePool<Isa, Backend::kLanes, Backend::kNarrowLanes, Uniform::kUsualBlocks>;

 public:
  explicit Hashes(const Params& params) : p_(params) {}
  Hashes(const Hashes&) = delete;
  Hashes& operator=(const Hashes&) = delete;
  ~Hashes() { wipe(lanes_); }

  // H, for a multiple of 16 bytes.
  void h(Task& task, const SpongeInput& input, std::uint8_t* digest, std::size_t length) {
    ask(task, Task::kDigest, 1, input, digest, length);
  }

  // H(tr | M').
  void mu(Task& task, const std::uint8_t* tr, const Message& message, std::uint8_t* mu) {
    if (message.interface == Interface::kMu) {
      std::memcpy(mu, message.body.data, kDigestBytes);
      task.unfinished = 0;
    } else {
      task.message = &message;
      ask(task, Task::kMu, 1, {tr}, mu, kDigestBytes);
    }
  }

  // Algorithm 29, of a commitment's hash that is public.
  void sample_in_ball(Task& task, const std::uint8_t* c_tilde, P& c) {
    ask(task, Task::kChallenge, 1, seeded(c_tilde, p_.commitment_bytes), &c, sizeof c);
  }

  // So many rows of Algorithm 32's matrix, one after another. rho is public.
  void expand_a(Task& task, const std::uint8_t* rho, std::size_t first_row, std::size_t rows,
                P* entries) {
    ask(task, Task::kEntries, rows * p_.l, {rho, nullptr, 0, first_row << 8U, 2}, entries,
        sizeof(P));
  }

  // Algorithm 33. It writes s1 and s2 as the secret key holds them.
  void expand_s(Task& task, const std::uint8_t* seed, std::uint8_t* packed) {
    ask(task, Task::kSecrets, p_.l + p_.k, seeded(seed, kDigestBytes, 0, 2), packed, p_.s_bytes());
  }

  // Algorithm 34. kappa + l fits in 16 bits.
  void expand_mask(Task& task, const std::uint8_t* seed, std::size_t kappa, P* y) {
    ask(task, Task::kMasks, p_.l, seeded(seed, kDigestBytes, kappa, 2), y, sizeof(P));
  }

  static PQBATCH_INLINE SpongeInput seeded(const std::uint8_t* bytes, std::size_t length,
                                           std::uint64_t trailer = 0, unsigned trailer_bytes = 0) {
    return {bytes, bytes + kSeedBytes, length - kSeedBytes, trailer, trailer_bytes};
  }

  // Whether the next step would leave a lane idle.
  bool has_spare_lane() const { return unfinished_ < Backend::kLanes; }

  PQBATCH_INLINE void finish(const Task& task) {
    while (!task.is_done()) {
      step();
    }
  }

  // Runs the lanes until one of them has something to deliver. Some task must be unfinished.
  PQBATCH_NOINLINE void step() {
    while (queue_ != nullptr && pool_.has_room()) {
      start(*queue_);
      if (--queue_->unstarted == 0) {
        queue_ = queue_->next;
      }
    }
    for (LaneSet complete = pool_.advance(); complete != 0; complete &= complete - 1) {
      const std::size_t lane = lowest_lane(complete);
      if (deliver(lane)) {
        pool_.release(lane);
        --lanes_[lane].task->unfinished;
        --unfinished_;
      }
    }
  }

  // Frees the task's lanes, and its place in the queue.
  PQBATCH_NOINLINE void cancel(Task& task) {
    for (Task** link = &queue_; *link != nullptr; link = &(*link)->next) {
      if (*link == &task) {
        *link = task.next;
        break;
      }
    }
    for (LaneSet busy = pool_.busy(); busy != 0; busy &= busy - 1) {
      if (lanes_[lowest_lane(busy)].task == &task) {
        pool_.abandon(lowest_lane(busy));
      }
    }
    unfinished_ -= task.unfinished;
    task.unfinished = 0;
  }

 private:
  // A message is gathered from its pieces, so many bytes at a time.
  static constexpr std::size_t kStagedBytes = 4 * kShake256.rate;

  struct Lane {
    Task* task;
    std::uint8_t* out;
    std::size_t progress;  // the coefficients of an entry, or the bytes of tr | M' that were staged
    bool is_open;          // more of those follow
    union {
      std::uint8_t staged[kStagedBytes + 8];
      SecretSampler<Backend> secret;
      ChallengeSampler<Isa> challenge;
    };
  };

  PQBATCH_INLINE void ask(Task& task, Task::Kind kind, std::size_t count, const SpongeInput& input,
                          void* out, std::size_t out_bytes) {
    task.kind = kind;
    task.unfinished = task.unstarted = count;
    task.input = input;
    task.out = static_cast<std::uint8_t*>(out);
    task.out_bytes = out_bytes;
    unfinished_ += count;
    Task** link = &queue_;
    while (*link != nullptr && (*link)->kind <= kind) {
      link = &(*link)->next;
    }
    task.next = *link;
    *link = &task;
  }

  // Gives the task's next hash a lane.
  PQBATCH_INLINE void start(Task& task) {
    const std::size_t index = lowest_lane(~pool_.busy());
    Lane& lane = lanes_[index];
    lane.task = &task;
    lane.out = task.out;
    lane.progress = 0;
    switch (task.kind) {
      case Task::kDigest:
        pool_.start(kShake256, task.input, task.out_bytes);
        break;
      case Task::kMu: {
        const SpongeInput part = stage(lane);
        pool_.start(kShake256, part, part.is_open ? 0 : kDigestBytes);
        break;
      }
      case Task::kChallenge:
        lane.challenge.start();
        pool_.start(kShake256, task.input, kShake256.rate);
        break;
      case Task::kSecrets:
        lane.secret.start();
        pool_.start(kShake256, task.input, kShake256.rate);
        break;
      case Task::kMasks:
        pool_.start(kShake256, task.input, p_.z_bytes());
        break;
      case Task::kEntries:
        pool_.start(kShake128, task.input, Pool::kLongestOutput);
        // A[i, j] is numbered j | i.
        task.input.trailer += (task.input.trailer & 0xFF) + 1 == p_.l ? 0x100 - p_.l : 0;
        break;
    }
    ++task.input.trailer;
    task.out += task.out_bytes;
  }

  // Returns whether the lane's hash is done. If not, the lane is told what to do next.
  PQBATCH_INLINE bool deliver(std::size_t index) {
    Lane& lane = lanes_[index];
    const std::uint8_t* const output = pool_.output(index);
    auto* const poly = reinterpret_cast<P*>(lane.out);  // for the kinds whose output is one
    switch (lane.task->kind) {
      case Task::kMu:
        if (lane.is_open) {
          const SpongeInput part = stage(lane);
          pool_.resume(index, kShake256, part, part.is_open ? 0 : kDigestBytes);
          return false;
        }
        [[fallthrough]];
      case Task::kDigest:
        for (std::size_t done = 0; done < pool_.length(index); done += 16) {
          std::memcpy(lane.out + done, output + done, 16);
        }
        return true;
      case Task::kChallenge:
        return lane.challenge.sample_vartime(p_, output, *poly);
      case Task::kSecrets:
        return lane.secret.sample(p_, output, lane.out);
      case Task::kMasks:
        Encoding<Backend>::unpack_z(p_, output, *poly);
        return true;
      default:
        lane.progress = Uniform::sample_vartime(output, pool_.length(index), lane.progress, *poly);
        pool_.extend(index, kShake128.rate);
        return lane.progress == kDegree;
    }
  }

  // The next part of tr | M'.
  PQBATCH_NOINLINE SpongeInput stage(Lane& lane) {
    std::size_t skipped = lane.progress;
    std::size_t size = 0;
    const auto take = [&](const std::uint8_t* piece, std::size_t length) {
      const std::size_t skip = skipped < length ? skipped : length;
      const std::size_t room = kStagedBytes - size;
      const std::size_t taken = length - skip < room ? length - skip : room;
      if (taken != 0) {
        std::memcpy(lane.staged + size, piece + skip, taken);
      }
      skipped -= skip;
      size += taken;
    };
    take(lane.task->input.head, kDigestBytes);
    lane.task->message->feed(take);
    store(lane.staged + size, std::uint64_t{0});

    const std::size_t head = lane.progress == 0 ? kSeedBytes : 0;
    const std::size_t whole = size - size % 8;
    lane.progress += size;
    lane.is_open = size == kStagedBytes;
    return {lane.staged,
            lane.staged + head,
            whole - head,
            load<std::uint64_t>(lane.staged + whole),
            static_cast<unsigned>(size % 8),
            lane.is_open};
  }

  const Params& p_;
  Task* queue_ = nullptr;
  std::size_t unfinished_ = 0;  // the hashes of all tasks
  Pool pool_;
  Lane lanes_[Backend::kLanes];
};

}  // namespace pqbatch::mldsa
