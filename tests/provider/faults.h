#pragma once

#include <cstddef>

// libQnnFaulty.so is our provider under a layer that records calls and injects faults. It is a
// system library too, and libQnnSystem.so and libQnnHtp.so beside it are links to it.
//
// It follows rules, which come from `qnn_faults_add` or, as it is first used, from the variable
// QTIQNN_FAULTS. Semicolons separate them: "htp arch=68; restart after=3 times=1".
//
//   fail FUNCTION code=N [log=TEXT]  The call is not made, and gives that code. TEXT is the rest
//                                    of the rule, and goes to the client's log as an error.
//   hang [ms=N] [deaf]               An execution waits until `qnn_faults_release`, a restart, that
//                                    time, or, unless it is deaf, its signal's trigger or timeout.
//                                    A trigger waits for it, as QNN's own does.
//   stall FUNCTION                   The call waits for `qnn_faults_release`, and counts as a hang.
//   garble                           A synchronous execution succeeds, but with a bit of the fourth
//                                    byte flipped in each raw output.
//   restart [fatal]                  An execution meets `qnn_faults_restart`.
//
// Those five take `after=N`, to let so many calls pass first, and `times=K`, without which they
// never stop. An asynchronous execution is accepted, and its notification hangs or gives 1007.
//
//   refuse WHAT... [code=N]          Gives 1000 for async, signals, or the registration of ion,
//                                    dmabuf, custom, weights or spill_fill memory. The capabilities
//                                    still claim them.
//   htp [arch=68] [soc=93] [vtcm=2]  Has HTP's backend id, platform and power infrastructure.
//   build id=v2.47.0.260601          The library's build id, and that of binaries.
//   binaries [id=...] [version=3]    Another for binaries, and the version of their info. Loading
//                                    one that is newer than the library gives 5000.
//   api version=2.27.0               Up to 2.27, the table ends where a client must stop reading,
//                                    in front of a page that cannot be read.
//
// `htp` and `api` apply to the tables that QnnInterface_getProviders gives from then on.
//
// A FUNCTION is a member of `abi::Functions` or `abi::htp::Infrastructure`, "system_" and a member
// of `abi::SystemFunctions`, or "notify" for the end of an asynchronous execution.
//
// The record has a line for each call that has returned, with its details and code. It is also
// appended to the file that QTIQNN_FAULTS_RECORD names.
//
//   memory_register kind=custom inode=2051 offset=0 live=1 -> 0
//   graph_execute registered=1 raw=1 signal=0 -> 1007
//
// `live` counts the objects of the kind that the call makes or frees. Configs appear by name, as in
// "priority=200". The libcdsprpc.so beside the layer adds "remote_register_buf inode=2051 size=64",
// which is counted as "remote_unregister_buf" for the descriptor -1.

#pragma GCC visibility push(default)
extern "C" {

/// Takes all of the rules or none, and then says why on the standard error.
bool qnn_faults_add(const char* rules);

/// Forgets the rules, the record, the counts and a fatal restart, and releases what hangs.
void qnn_faults_reset();

/// Lets the executions that hang now go on.
void qnn_faults_release();

/// Whether so many executions came to hang at once within that time.
bool qnn_faults_wait_for_hangs(std::size_t count, int milliseconds);

/// From now on, every existing context, graph and memory handle gives 1007 to all but the call that
/// frees it. After a fatal restart they give 1011, and so does making a context.
void qnn_faults_restart(bool is_fatal);

/// The calls of a FUNCTION that have begun.
std::size_t qnn_faults_count(const char* function);

/// The objects that exist of a kind: log, backend, device, context, graph, memory, signal, profile,
/// platform, vote or system. Null counts all. Graphs and memory handles go with their context.
std::size_t qnn_faults_live(const char* kind);

/// It lasts until this thread asks again.
const char* qnn_faults_record();

/// Counts and records a call of another library's.
void qnn_faults_note(const char* function, const char* details);
}
#pragma GCC visibility pop
