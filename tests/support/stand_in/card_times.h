// What a call takes on the stand-in card, in milliseconds. The figures are those of the RTX 4090 in
// results/papers/sphincs-gpu.toml, but for the two that are marked as planted.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string_view>
#include <utility>
#include <vector>

namespace stand_in {

enum Operation { kKeygen, kSign, kVerify, kIterate };
enum Merge { kShared, kHalving, kSingle };
constexpr int kAutomatic = -1;

struct Job {
  std::string_view primitive;
  Operation operation;
  int level;
  Merge merge;
  std::size_t blocks;
  std::size_t threads;
};

// One wave at level 0, with SHA2-128f, by its number of items. The last is a full wave.
using Curve = std::vector<std::pair<double, double>>;

inline Curve by_1024(const std::vector<double>& times) {
  Curve curve;
  for (const double ms : times) {
    curve.emplace_back(1024.0 * static_cast<double>(curve.size() + 1), ms);
  }
  return curve;
}

inline double on_curve(const Curve& curve, double items) {
  std::pair<double, double> last{0, curve.front().second};
  for (const auto& [x, ms] : curve) {
    if (items <= x) {
      return last.second + (ms - last.second) * (items - last.first) / (x - last.first);
    }
    last = {x, ms};
  }
  return last.second * items / last.first;
}

inline double wave_ms(const Job& job, std::size_t launched, double items) {
  static const Curve kStairs[] = {
      by_1024({18.81, 18.78, 18.85, 18.87, 19.63, 19.71, 20.05, 20.98, 24.61, 26.02, 28.23, 30.24,
               32.41, 33.39, 34.95, 35.74}),
      by_1024({491.8, 493.3, 496.3, 497.5, 519.8, 522.7, 534.0, 555.3, 630.5, 685.1, 781.1, 804.4,
               871.8, 917.5, 980.4, 993.3}),
      by_1024({52.79, 53.62, 54.67, 55.45, 58.21, 59.17, 60.71, 62.66, 74.55, 79.44, 86.67, 93.65,
               100.4, 106.1, 112.3, 116.5})};
  static const Curve kOf8192 = {{4096, 19.4}, {8192, 20.7}};
  static const Curve kOf32768 = {{1024, 26.95}, {8192, 27.34}, {16384, 37.19}, {32768, 56.95}};
  static const Curve kOf65536 = {{8192, 40.5}, {16384, 42.08}, {32768, 68.37}, {65536, 118.62}};
  if (job.operation != kKeygen || launched == 16384) {
    return on_curve(kStairs[job.operation], items);
  }
  // Of the shapes with 32,768 threads, only the published one is the optimum.
  constexpr double kOtherShape = 1.15;
  if (launched == 32768) {
    return on_curve(kOf32768, items) * (job.blocks == 128 ? 1 : kOtherShape);
  }
  return on_curve(launched < 16384 ? kOf8192 : kOf65536, items);
}

inline double staircase_ms(const Job& job, std::size_t count) {
  const std::size_t launched =
      (job.blocks != 0 ? job.blocks : 512) * (job.threads != 0 ? job.threads : 32);
  const std::size_t waves = count / launched;
  const auto rest = static_cast<double>(count % launched);
  return static_cast<double>(waves) * wave_ms(job, launched, static_cast<double>(launched)) +
         (rest > 0 ? wave_ms(job, launched, rest) : 0);
}

// One item of SHA2-192f, above level 0.
inline double ladder_ms(const Job& job) {
  const int level = job.level == kAutomatic ? 3 : std::min(job.level, 3);
  if (job.operation == kKeygen) {
    constexpr double kPlantedShared = 0.140;  // published: 0.197
    constexpr double kByMerge[] = {kPlantedShared, 0.221, 0.245};
    return level == 3 ? kByMerge[job.merge] : level == 2 ? 3.83 : 31.382;
  }
  if (job.operation == kSign) {
    constexpr double kPlantedTrees = 60;  // published: 38.45
    return level == 3 ? 0.820 : level == 2 ? 8.511 : kPlantedTrees;
  }
  return level == 3 ? 3.474 : 40;
}

// The work of a parameter set, where that of SHA2-128f is 1.
inline double work(const Job& job) {
  const auto is = [&](const char* part) { return job.primitive.find(part) != job.primitive.npos; };
  constexpr double kOf192[] = {31.382 / 18.81, 828.356 / 491.8, 43.517 / 52.79};
  constexpr double kOfSmall[] = {64, 21, 0.35};
  const double size = is("-128") ? 1 : kOf192[job.operation] * (is("-256") ? 2 : 1);
  return size * (job.primitive.back() == 's' ? kOfSmall[job.operation] : 1) * (is("shake") ? 3 : 1);
}

inline double planted_ms(const Job& job, std::size_t count) {
  const auto items = static_cast<double>(count);
  if (job.operation == kIterate) {
    constexpr double kBlocksPerItem = 256;
    constexpr double kBlocksPerMs = 17.3e6;
    return 1 + items * kBlocksPerItem / kBlocksPerMs * (job.primitive == "sha256-block" ? 1 : 3);
  }
  if (job.level == 0) {
    return work(job) * staircase_ms(job, count);
  }
  constexpr double kItemsPerMs[] = {3300, 140, 1500};
  Job published = job;
  published.primitive = "sphincs-sha2-192f";
  const double latency_ms = ladder_ms(job) * std::min(work(job) / work(published), 4.0);
  return latency_ms + (items - 1) * work(job) / kItemsPerMs[job.operation];
}

}  // namespace stand_in
