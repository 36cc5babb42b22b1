#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "support/files/files.hpp"

namespace skills::mock {

using Headers = std::map<std::string, std::string>;

struct LoggedRequest {
  std::string path;    ///< Decoded, without the query.
  std::string target;  ///< As sent, with the query.
  Headers headers;     ///< Names in lower case.
  int status = 0;
  std::uint64_t bodyBytes = 0;  ///< Of the reply, as far as it was meant to be sent.
  int clientPort = 0;           ///< Tells connections apart.
};

struct Reply {
  int status = 200;
  std::string body;
  Headers headers;
};

/// A way to misbehave.
struct Fault {
  enum class Kind {
    Corrupt,   ///< Changes the byte in the middle of the file.
    CutShort,  ///< Announces the whole body, sends half and hangs up.
    Stall,     ///< Sends half and falls silent.
    Crawl,     ///< Sends ten bytes a second.
    Endless,   ///< Never stops sending.
    Redirect,  ///< To `location` followed by the request's path.
    Fail,      ///< Answers `status` with `headers`.
  };
  static constexpr int always = -1;

  Kind kind = Kind::Fail;
  std::string pathContains;  ///< Empty matches every request.
  int times = always;
  int status = 503;
  Headers headers;
  std::string location;
};

struct ServerOptions {
  bool tls = false;
  std::string token;  ///< If set, a request without "Authorization: Bearer `token`" gets 401.
  bool ranges = true;
  int port = 0;  ///< 0 takes a free one.
  /// If set, a request without "Authorization: Basic `login`" gets 401.
  std::string login;
};

/// Serves a folder on 127.0.0.1 from threads of its own, until destruction. Files are read on each request.
class Server {
 public:
  explicit Server(Path folder, ServerOptions options = {});
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server();

  /// "http://127.0.0.1:PORT", or https.
  std::string url() const;
  /// With `tls`: the certificate to trust, through the variable SSL_CERT_FILE.
  Path certificateFile() const;

  /// Delays every reply.
  void setLatency(std::chrono::milliseconds latency);
  /// Answers `path`, which starts with '/', with this in place of a file.
  void setReply(const std::string& path, Reply reply);
  /// The first fault that matches a request applies.
  void addFault(Fault fault);
  void clearFaults();

  /// A request is logged before its reply is sent.
  std::vector<LoggedRequest> requests() const;
  /// Returns the log and empties it.
  std::vector<LoggedRequest> takeRequests();

 private:
  class Implementation;
  std::unique_ptr<Implementation> implementation_;
};

/// An http URL on loopback where nothing listens.
std::string unreachableUrl();

}  // namespace skills::mock
