#include "channel.h"

#include <unistd.h>

#include <cerrno>
#include <mutex>

namespace pqbatch::runner {
namespace {

template <class Transfer, class Byte>
void transfer_all(Transfer transfer, int descriptor, Byte* bytes, std::size_t size) {
  while (size > 0) {
    const ssize_t done = transfer(descriptor, bytes, size);
    if (done > 0) {
      bytes += done;
      size -= done;
    } else if (done == 0 || errno != EINTR) {
      _exit(0);
    }
  }
}

std::uint64_t read_length(int descriptor) {
  std::uint64_t length = 0;
  transfer_all(read, descriptor, reinterpret_cast<char*>(&length), sizeof length);
  return length;
}

void append_length(std::string& frame, std::uint64_t length) {
  frame.append(reinterpret_cast<const char*>(&length), sizeof length);
}

}  // namespace

Message Channel::receive() const {
  std::vector<std::string> words(read_length(descriptor_));
  for (std::string& word : words) {
    word.resize(read_length(descriptor_));
    transfer_all(read, descriptor_, word.data(), word.size());
  }
  return Message(std::move(words));
}

void Channel::send(const Message& message) const {
  std::string frame;
  append_length(frame, message.words().size());
  for (const std::string& word : message.words()) {
    append_length(frame, word.size());
    frame += word;
  }
  transfer_all(write, descriptor_, frame.data(), frame.size());
}

void Channel::abandon(const Message& message) const {
  static std::mutex last_word;
  const std::scoped_lock lock(last_word);
  send(message);
  _exit(1);
}

}  // namespace pqbatch::runner
