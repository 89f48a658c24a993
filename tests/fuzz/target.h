// One primitive with its implementations, as targets.py puts it on the command line.
#pragma once

#include <dlfcn.h>
#include <pqbatch/plugin.h>

#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

namespace pqbatch::fuzz {

// Aborts, which is what makes libFuzzer keep the input.
[[noreturn]] inline void fail(const std::string& what) {
  std::fprintf(stderr, "error: %s\n", what.c_str());
  std::abort();
}

// An implementation in one build of its plug-in, which must have this very plugin.h.
struct Subject {
  const pqbatch_implementation* code = nullptr;
  std::string name;

  // From INDEX:PATH. The plug-in stays loaded.
  static Subject load(const std::string& place, const std::string& build) {
    void* const library = dlopen(place.substr(place.find(':') + 1).c_str(), RTLD_NOW | RTLD_LOCAL);
    void* const entry = library != nullptr ? dlsym(library, "pqbatch_plugin_entry") : nullptr;
    if (entry == nullptr) {
      fail(dlerror());
    }
    const pqbatch_plugin* const plugin = reinterpret_cast<decltype(&pqbatch_plugin_entry)>(entry)();
    const pqbatch_implementation& code = plugin->implementations[std::stoul(place)];
    return {&code, std::string(code.primitive) + "/" + code.name + " (" + build + ")"};
  }

  // All implementations of a primitive list their operations in one order.
  const pqbatch_operation& operation(std::size_t index) const { return code->operations[index]; }
};

struct Target {
  struct Operation {
    std::size_t index;
    bool costly;
  };

  Subject reference;
  Subject maker;  // makes the valid inputs, and is chosen for its speed
  std::vector<Subject> sanitized;
  std::vector<Subject> release;
  std::vector<Operation> operations;
  std::string modulus;  // in hex, if the inputs hold elements of a prime field
  std::size_t threads = 1;
  bool replay = false;

  // Reads --NAME=VALUE. libFuzzer's own flags have one dash, and it ignores these.
  Target(int count, char** arguments) {
    for (const std::string& argument : std::vector<std::string>(arguments + 1, arguments + count)) {
      if (argument.rfind("--", 0) == 0) {
        const std::size_t equals = argument.find('=');
        set(argument.substr(2, equals - 2), argument.substr(equals + 1));
      }
    }
    if (reference.code == nullptr || maker.code == nullptr || sanitized.empty() ||
        operations.empty()) {
      fail("this is started by `make sanitize` and `make fuzz`; see tests/README.md");
    }
  }

 private:
  void set(const std::string& name, const std::string& value) {
    if (name == "reference") {
      reference = Subject::load(value, "reference");
    } else if (name == "maker") {
      maker = Subject::load(value, "release");
    } else if (name == "sanitized") {
      sanitized.push_back(Subject::load(value, name));
    } else if (name == "release") {
      release.push_back(Subject::load(value, name));
    } else if (name == "operation" || name == "costly-operation") {
      operations.push_back({std::stoul(value), name != "operation"});
    } else if (name == "modulus") {
      modulus = value;
    } else if (name == "threads") {
      threads = std::stoul(value);
    } else if (name == "replay") {
      replay = true;
    } else {
      fail("there is no option --" + name);
    }
  }
};

}  // namespace pqbatch::fuzz
