#include "mock-registry/server.hpp"

#include <fmt/format.h>
#include <httplib.h>

#include <algorithm>
#include <condition_variable>
#include <future>
#include <list>
#include <mutex>
#include <optional>
#include <thread>
#include <utility>

#include "mock-registry/certificate.hpp"
#include "support/collections.hpp"
#include "support/error.hpp"
#include "support/files/relative_path.hpp"
#include "support/process/environment.hpp"
#include "support/text/text.hpp"

namespace skills::mock {
namespace {

using namespace std::chrono_literals;

constexpr auto loopback = "127.0.0.1";
constexpr auto binaryType = "application/octet-stream";
constexpr std::uint64_t chunkBytes = 64 * 1024;

/// A thread for each connection: a fixed pool would make parallel clients queue behind idle connections.
class ThreadPerConnection : public httplib::TaskQueue {
 public:
  // Newer releases of cpp-httplib return whether the task was accepted.
  using Accepted = decltype(std::declval<httplib::TaskQueue>().enqueue({}));

  Accepted enqueue(std::function<void()> task) override {
    threads_.remove_if(
        [](const std::future<void>& thread) { return thread.wait_for(0s) == std::future_status::ready; });
    threads_.push_back(std::async(std::launch::async, std::move(task)));
    return static_cast<Accepted>(true);
  }
  void shutdown() override { threads_.clear(); }

 private:
  std::list<std::future<void>> threads_;
};

/// A reply whose body is a text or an open file.
struct Answer {
  Reply reply;
  std::shared_ptr<File> file;
  std::uint64_t size = 0;
  std::uint64_t start = 0;
  std::optional<Fault::Kind> fault;

  static Answer of(Reply reply) {
    const auto size = reply.body.size();
    return {.reply = std::move(reply), .size = size};
  }

  std::string read(std::uint64_t offset, std::uint64_t length) const {
    std::string bytes = file ? "" : reply.body.substr(offset, length);
    if (file) {
      file->read(offset, length, [&](std::string_view chunk) { bytes += chunk; });
    }
    if (const auto middle = size / 2;
        fault == Fault::Kind::Corrupt && middle >= offset && middle - offset < bytes.size()) {
      bytes[middle - offset] ^= 1;
    }
    return bytes;
  }
};

Answer answerFromFile(const Path& folder, std::string_view path) {
  auto relative = RelativePath::parse(path.substr(std::min<std::size_t>(1, path.size())));
  if (relative && path.ends_with('/')) {
    relative = *relative / "index.html";
  }
  if (!relative || statusOfTarget(folder / relative->text()).kind != FileKind::File) {
    return Answer::of({.status = 404});
  }
  auto file = std::make_shared<File>(File::openToRead(folder / relative->text()));
  const FileStatus status = file->status();
  Headers headers{{"ETag", fmt::format("\"{:x}-{:x}\"", status.modifyTimeNs, status.size)}};
  return {.reply = {.headers = std::move(headers)}, .file = std::move(file), .size = status.size};
}

void applyRange(Answer& answer, std::uint64_t start) {
  if (start >= answer.size) {
    answer = Answer::of({.status = 416});
    return;
  }
  answer.start = start;
  answer.reply.status = 206;
  answer.reply.headers["Content-Range"] = fmt::format("bytes {}-{}/{}", start, answer.size - 1, answer.size);
}

std::string contentTypeOf(std::string_view path) {
  const std::map<std::string, std::string> types{{"/", "text/html"},
                                                 {".html", "text/html"},
                                                 {".css", "text/css"},
                                                 {".js", "text/javascript"},
                                                 {".svg", "image/svg+xml"}};
  const auto* known = findIf(types, [&](const auto& type) { return path.ends_with(type.first); });
  return known != nullptr ? known->second : binaryType;
}

}  // namespace

class Server::Implementation {
 public:
  Implementation(Path folder, ServerOptions options)
      : folder_(std::move(folder)), options_(std::move(options)) {
    if (options_.tls) {
      const Path keyFile =
          secrets_.emplace(Environment::ofThisProcess().temporaryFolder(), "mock-registry-").path() /
          "key.pem";
      writeLoopbackCertificate(certificateFile(), keyFile);
      http_ =
          std::make_unique<httplib::SSLServer>(certificateFile().string().c_str(), keyFile.string().c_str());
    } else {
      http_ = std::make_unique<httplib::Server>();
    }
    http_->new_task_queue = [] { return new ThreadPerConnection; };
    http_->set_tcp_nodelay(true).set_keep_alive_max_count(100'000).set_keep_alive_timeout(2);
    http_->set_pre_routing_handler([this](const httplib::Request& request, httplib::Response& response) {
      handle(request, response);
      return httplib::Server::HandlerResponse::Handled;
    });
    bind();
    thread_ = std::thread([this] { http_->listen_after_bind(); });
    // Stopping a server that is not yet running does nothing.
    while (!http_->is_running()) {
      std::this_thread::yield();
    }
  }

  ~Implementation() {
    locked([&] { stopping_ = true; });
    stopped_.notify_all();
    http_->stop();
    thread_.join();
  }

  std::string url() const {
    return fmt::format("{}://{}:{}", options_.tls ? "https" : "http", loopback, port_);
  }
  Path certificateFile() const { return secrets_ ? secrets_->path() / "certificate.pem" : Path(); }

  template <typename Action>
  auto locked(Action action) -> decltype(action()) {
    const std::scoped_lock lock(mutex_);
    return action();
  }

  std::chrono::milliseconds latency{};
  std::map<std::string, Reply> replies;
  std::vector<Fault> faults;
  std::vector<LoggedRequest> log;

 private:
  void bind() {
    socket_t listener = -1;
    http_->set_socket_options([&listener](socket_t socket) {
      const int yes = 1;
      ::setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, reinterpret_cast<const char*>(&yes), sizeof yes);
      listener = socket;
    });
    port_ = options_.port == 0 ? http_->bind_to_any_port(loopback)
                               : (http_->bind_to_port(loopback, options_.port) ? options_.port : -1);
    http_->set_socket_options({});
    // The library's backlog of 5 drops parallel connections, which then wait a second to try again.
    if (port_ < 0 || ::listen(listener, SOMAXCONN) != 0) {
      throw Error(ExitCode::Failed, fmt::format("cannot listen on port {}", options_.port),
                  "choose another port");
    }
  }

  /// False if the server stops meanwhile.
  bool pause(std::chrono::milliseconds duration) {
    std::unique_lock lock(mutex_);
    return !stopped_.wait_for(lock, duration, [&] { return stopping_; });
  }

  std::optional<Fault> takeFault(const std::string& path) {
    Fault* fault = findIf(faults, [&](const Fault& candidate) {
      return candidate.times != 0 && path.find(candidate.pathContains) != std::string::npos;
    });
    if (fault == nullptr) {
      return std::nullopt;
    }
    if (fault->times != Fault::always) {
      --fault->times;
    }
    return *fault;
  }

  Answer answerTo(const httplib::Request& request) {
    if (!options_.token.empty() && request.get_header_value("Authorization") != "Bearer " + options_.token) {
      return Answer::of({.status = 401, .headers = {{"WWW-Authenticate", "Bearer"}}});
    }
    if (!options_.login.empty() && request.get_header_value("Authorization") != "Basic " + options_.login) {
      return Answer::of({.status = 401, .headers = {{"WWW-Authenticate", R"(Basic realm="mock")"}}});
    }
    const auto fault = takeFault(request.path);
    if (fault && fault->kind == Fault::Kind::Fail) {
      return Answer::of({.status = fault->status, .headers = fault->headers});
    }
    if (fault && fault->kind == Fault::Kind::Redirect) {
      return Answer::of({.status = 302, .headers = {{"Location", fault->location + request.target}}});
    }
    const auto fixed = replies.find(request.path);
    Answer answer =
        fixed != replies.end() ? Answer::of(fixed->second) : answerFromFile(folder_, request.path);
    if (fault && answer.reply.status != 404) {
      answer.fault = fault->kind;
    }
    // Only the open-ended range that resumes a download is served; HTTP lets a server ignore the others.
    if (options_.ranges && answer.reply.status == 200 && request.ranges.size() == 1 &&
        request.ranges[0].second < 0) {
      applyRange(answer, static_cast<std::uint64_t>(request.ranges[0].first));
    }
    return answer;
  }

  void handle(const httplib::Request& request, httplib::Response& response) {
    const auto answer = locked([&] {
      auto chosen = std::make_shared<const Answer>(answerTo(request));
      LoggedRequest& entry = log.emplace_back(LoggedRequest{.path = request.path,
                                                            .target = request.target,
                                                            .status = chosen->reply.status,
                                                            .bodyBytes = chosen->size - chosen->start,
                                                            .clientPort = request.remote_port});
      for (const auto& [name, value] : request.headers) {
        entry.headers[lowerAscii(name)] = value;
      }
      return chosen;
    });
    // Else the library would apply the range a second time.
    const_cast<httplib::Request&>(request).ranges.clear();
    pause(locked([&] { return latency; }));

    response.status = answer->reply.status;
    response.headers.insert(answer->reply.headers.begin(), answer->reply.headers.end());
    const auto type = contentTypeOf(request.path);
    if (answer->fault == Fault::Kind::Endless) {
      response.set_chunked_content_provider(binaryType, [](std::size_t, httplib::DataSink& sink) {
        const std::string filler(chunkBytes, ' ');
        return sink.write(filler.data(), filler.size());
      });
    } else if (answer->size > 0) {
      response.set_content_provider(answer->size - answer->start, type,
                                    [this, answer](std::size_t sent, std::size_t, httplib::DataSink& sink) {
                                      return send(*answer, sent, sink);
                                    });
    }
  }

  bool send(const Answer& answer, std::uint64_t sent, httplib::DataSink& sink) {
    const bool halts = answer.fault == Fault::Kind::CutShort || answer.fault == Fault::Kind::Stall;
    const std::uint64_t left = (answer.size - answer.start) / (halts ? 2 : 1) - sent;
    if (left == 0) {
      // A provider that has written nothing is asked again, until the client has gone.
      return answer.fault == Fault::Kind::Stall && pause(100ms) && sink.is_writable();
    }
    const bool crawls = answer.fault == Fault::Kind::Crawl;
    const std::string bytes = answer.read(answer.start + sent, std::min(left, crawls ? 1 : chunkBytes));
    return !bytes.empty() && sink.write(bytes.data(), bytes.size()) && (!crawls || pause(100ms));
  }

  Path folder_;
  ServerOptions options_;
  std::optional<TemporaryFolder> secrets_;
  std::unique_ptr<httplib::Server> http_;
  int port_ = 0;
  std::mutex mutex_;
  std::condition_variable stopped_;
  bool stopping_ = false;
  std::thread thread_;
};

Server::Server(Path folder, ServerOptions options)
    : implementation_(std::make_unique<Implementation>(std::move(folder), std::move(options))) {}

Server::~Server() = default;

std::string Server::url() const {
  return implementation_->url();
}

Path Server::certificateFile() const {
  return implementation_->certificateFile();
}

void Server::setLatency(std::chrono::milliseconds latency) {
  implementation_->locked([&] { implementation_->latency = latency; });
}

void Server::setReply(const std::string& path, Reply reply) {
  implementation_->locked([&] { implementation_->replies[path] = std::move(reply); });
}

void Server::addFault(Fault fault) {
  implementation_->locked([&] { implementation_->faults.push_back(std::move(fault)); });
}

void Server::clearFaults() {
  implementation_->locked([&] { implementation_->faults.clear(); });
}

std::vector<LoggedRequest> Server::requests() const {
  return implementation_->locked([&] { return implementation_->log; });
}

std::vector<LoggedRequest> Server::takeRequests() {
  return implementation_->locked([&] { return std::exchange(implementation_->log, {}); });
}

std::string unreachableUrl() {
  return Server({}).url();
}

}  // namespace skills::mock
