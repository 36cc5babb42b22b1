#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "index/tuf/remote.hpp"

/// The places that a registry can be read from.
namespace skills {

class HttpClient;

std::unique_ptr<tuf::Remote> folderRemote(Path folder);
/// `bundle` is a packed `FileBundle`. It must outlive the remote, as must `http`.
std::unique_ptr<tuf::Remote> bundleRemote(std::string_view bundle);
std::unique_ptr<tuf::Remote> httpRemote(HttpClient& http, std::string url, std::string token);
/// Answers every request with the failure that it would need the network.
std::unique_ptr<tuf::Remote> offlineRemote();

}  // namespace skills
