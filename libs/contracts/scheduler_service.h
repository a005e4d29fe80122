#pragma once

// How the api-server finds the scheduler, to relay Explain.
namespace pinnace {

inline constexpr char kSchedulerService[] = "pinnace.v1.Scheduler";
inline constexpr char kExplainMethod[] = "/pinnace.v1.Scheduler/Explain";
// What the scheduler's certificate names, wherever it listens.
inline constexpr char kSchedulerServerName[] = "scheduler.pinnace";

// On the scheduler's Lease: its HOST:PORT, and the names of its profiles, separated by commas.
inline constexpr char kSchedulerAddressAnnotation[] = "pinnace.dev/address";
inline constexpr char kSchedulerProfilesAnnotation[] = "pinnace.dev/profiles";

}  // namespace pinnace
