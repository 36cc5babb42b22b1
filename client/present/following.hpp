#pragma once

#include "client/follow/follow.hpp"
#include "client/present/user_session.hpp"

/// The results of `follow`. Each returns the exit code.
namespace skills {

ExitCode presentFollowing(UserSession& session, const Following& result);
ExitCode presentUnfollowing(UserSession& session, const Following& result);
ExitCode presentGlobalFollowing(UserSession& session, Following result, bool isOn);
ExitCode presentSharedFollowing(UserSession& session, const Following& result, bool isOn);

}  // namespace skills
