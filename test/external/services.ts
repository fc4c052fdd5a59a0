// The stores that are tested against mocks. Each file in services/ exports one as `service`:
//
// - `name` is its provider, and `title` its name for people.
// - `start()` resolves with `{ mock, plant, config, env }`. `mock` is from `startMock`, and `plant` as in contract.ts.
//   `config(ref)` gives the store's configuration, where `ref(value)` gives a reference to a Secret's key with that
//   value. `env` is what the operator needs to reach the mock.
// - `traits` is the rest of its row in contract.ts, with `keepsNoMarks` and `readsByProperty` as the provider has them.
//   `neverMissing` says that no absence counts for deletionPolicy.
// - `notOnPeer` says why External Secrets Operator cannot be pointed at the mock.
// - `alone(connect, started)` adds tests of the provider by itself. `connect(changes, connection)` connects it with
//   these changes of its configuration, and these options of `connectionFor`.
// - `inCluster(setUp, started, world)` adds tests through the operator, which also run on the peer. `setUp(changes)` gives a
//   tenant with a store named "store".
const modules = import.meta.glob("./services/*.ts", { eager: true });

export const services = Object.values(modules).flatMap(({ service }) => service ?? []);
