// The runner's link to the Python package. A message is a list of byte strings, framed as a 64-bit
// count and then each string behind its 64-bit length, in the machine's byte order. Numbers travel
// as decimal text, and arrays of numbers as their bytes.
#pragma once

#include <cstdint>
#include <string>
#include <type_traits>
#include <vector>

namespace pqbatch::runner {

// Written from the back with <<, and read from the front.
class Message {
 public:
  Message() = default;
  explicit Message(std::vector<std::string> words) : words_(std::move(words)) {}

  Message& operator<<(std::string word) {
    words_.push_back(std::move(word));
    return *this;
  }
  Message& operator<<(const char* word) { return *this << std::string(word ? word : ""); }
  template <class Number, std::enable_if_t<std::is_arithmetic_v<Number>, int> = 0>
  Message& operator<<(Number number) {
    return *this << std::to_string(number);
  }
  template <class Number>
  Message& operator<<(const std::vector<Number>& numbers) {
    const auto* first = reinterpret_cast<const char*>(numbers.data());
    return *this << std::string(first, first + numbers.size() * sizeof(Number));
  }

  std::string take_bytes() { return std::move(words_.at(next_++)); }
  std::size_t take_size() { return std::stoull(take_bytes()); }
  template <class Number>
  std::vector<Number> take_array() {
    const std::string bytes = take_bytes();
    std::vector<Number> numbers(bytes.size() / sizeof(Number));
    bytes.copy(reinterpret_cast<char*>(numbers.data()), numbers.size() * sizeof(Number));
    return numbers;
  }

  [[nodiscard]] bool exhausted() const { return next_ == words_.size(); }
  [[nodiscard]] const std::vector<std::string>& words() const { return words_; }

 private:
  std::vector<std::string> words_;
  std::size_t next_ = 0;
};

class Channel {
 public:
  explicit Channel(int descriptor) : descriptor_(descriptor) {}

  // Both end the process if Python has gone: there is then nobody to work for.
  [[nodiscard]] Message receive() const;
  void send(const Message& message) const;

  // Sends a last message and exits, from any thread, running no destructor of a faulty plug-in.
  [[noreturn]] void abandon(const Message& message) const;

 private:
  int descriptor_;
};

}  // namespace pqbatch::runner
