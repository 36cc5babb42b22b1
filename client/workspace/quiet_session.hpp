#pragma once

#include <mutex>
#include <stdexcept>

#include "client/workspace/session.hpp"

namespace skills {

/// Nobody is there. It keeps the warnings.
class AbsentUser : public User {
 public:
  void warn(std::string_view message) override {
    const std::scoped_lock held(mutex_);
    warnings.emplace_back(message);
  }
  bool interactive() const override { return false; }
  bool ask(std::string_view /*question*/, bool /*byDefault*/, const Look& /*look*/) override { refuse(); }
  std::size_t pickOne(std::string_view /*question*/, const std::vector<Choice>& /*choices*/) override {
    refuse();
  }
  std::vector<std::size_t> pickMany(std::string_view /*question*/,
                                    const std::vector<Choice>& /*choices*/) override {
    refuse();
  }

  std::vector<std::string> warnings;

 private:
  [[noreturn]] static void refuse() { throw std::logic_error("there is nobody to ask"); }

  std::mutex mutex_;
};

/// Shows no plan, and takes no question to anyone.
class QuietSession : public Session {
 public:
  QuietSession(Environment surroundings, User& told) : Session(std::move(surroundings), told) { yes = true; }

  void show(const Plan& /*plan*/) override {}
};

}  // namespace skills
