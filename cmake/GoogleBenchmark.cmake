# Provides benchmark::benchmark and benchmark_VERSION: the system's copy, else a pinned download.
# -DFETCHCONTENT_SOURCE_DIR_BENCHMARK=DIR builds an unpacked source tree instead.
set(pinned_version 1.9.5)
set(pinned_sha256 9631341c82bac4a288bef951f8b26b41f69021794184ece969f8473977eaa340)
set(PQBATCH_BENCHMARK_URL
    https://github.com/google/benchmark/archive/refs/tags/v${pinned_version}.tar.gz
    CACHE STRING "Where to download Google Benchmark ${pinned_version} if it is not installed")

include(FetchContent)
if(FETCHCONTENT_SOURCE_DIR_BENCHMARK)
  FetchContent_Declare(benchmark SOURCE_DIR ${FETCHCONTENT_SOURCE_DIR_BENCHMARK})
else()
  # scripts/setup.sh unpacks Debian's package there for a user who cannot install it.
  find_package(benchmark 1.7 QUIET PATHS ${PROJECT_BINARY_DIR}/packages/usr)
  if(benchmark_FOUND)
    return()
  endif()

  # Downloaded apart from FetchContent, whose own error would not say what to do instead.
  set(archive ${PROJECT_BINARY_DIR}/benchmark-${pinned_version}.tar.gz)
  if(NOT EXISTS ${archive})
    file(DOWNLOAD ${PQBATCH_BENCHMARK_URL} ${archive}.part STATUS status INACTIVITY_TIMEOUT 20
         TIMEOUT 120 TLS_VERIFY ON)
    file(SHA256 ${archive}.part sha256)
    if(NOT sha256 STREQUAL pinned_sha256)
      list(POP_FRONT status failed reason)
      if(NOT failed)
        set(reason "its SHA-256 is not the pinned one")
      endif()
      # run_bench.sh looks for the package's name in this message.
      message(FATAL_ERROR "Google Benchmark 1.7 or later is not installed, and the download failed: "
                          "${reason}. Install it with:\n  sudo apt-get install libbenchmark-dev\n")
    endif()
    file(RENAME ${archive}.part ${archive})
  endif()
  FetchContent_Declare(benchmark URL ${archive} URL_HASH SHA256=${pinned_sha256})
endif()

set(BENCHMARK_ENABLE_TESTING OFF)
set(BENCHMARK_ENABLE_INSTALL OFF)
set(BENCHMARK_ENABLE_WERROR OFF)
set(CMAKE_POLICY_DEFAULT_CMP0077 NEW)
FetchContent_MakeAvailable(benchmark)
get_target_property(benchmark_VERSION benchmark VERSION)
