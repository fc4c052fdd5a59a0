// Questions about External Secrets Operator's objects that take the whole cluster to answer.
import type { Declared } from "../features/external/api/resources.ts";
import { needsOperatorIdentity, sourcesNamedBy, whyUnsupported, type Lookup } from "../features/external/checks.ts";
import { classOf } from "../features/external/support.ts";
import { keyOf, type ObjectName } from "../kube/objects.ts";
import { presenceOf, type Inventory, type Live } from "./inventory.ts";
import { flagsOf } from "./tools.ts";

/** The controller class of the stores that move, while External Secrets Operator keeps others. */
export const OUR_CLASS = "sealwright";

export type External = Live<Declared<{ capabilities?: string }>>;

export class ExternalObjects {
  readonly all: External[];
  /** What only External Secrets Operator can serve, and why. */
  readonly unsupported = new Map<External, string>();
  readonly oldClass: string;
  readonly ourClass: string;
  /** Whether External Secrets Operator has something left to serve. */
  readonly isSplit: boolean;
  readonly #byName: Map<string, External>;

  constructor(private readonly inventory: Inventory) {
    this.all = presenceOf(inventory, "external")?.objects ?? [];
    this.#byName = new Map(this.all.map((object) => [`${object.kind} ${keyOf(object.metadata)}`, object]));
    const classes = new Set(this.all.flatMap((object) => classOf(object) ?? []));
    const [controller] = presenceOf(inventory, "external")?.controllers ?? [];
    const stated = controller ? flagsOf(controller.container).get("controller-class") : [...classes][0];
    this.oldClass = stated || "default";
    for (const object of this.all) {
      const wanted = classOf(object) ?? this.oldClass;
      const isThird = wanted !== this.oldClass && wanted !== OUR_CLASS;
      const why =
        whyUnsupported(object, this.lookup) ??
        (isThird && `it is for the controller class "${wanted}", and an install serves one class.`);
      if (why) this.unsupported.set(object, why);
    }
    this.isSplit = this.unsupported.size > 0 && controller !== undefined;
    this.ourClass = this.isSplit || classes.has(OUR_CLASS) ? OUR_CLASS : this.oldClass;
  }

  readonly lookup = (({ kind, name }, namespace) =>
    this.#byName.get(
      `${kind} ${keyOf({ namespace: kind.startsWith("Cluster") ? undefined : namespace, name })}`,
    )) satisfies Lookup;

  /** The stores and generators that it names, and that exist. */
  sourcesOf(object: External): External[] {
    return sourcesNamedBy(object).flatMap((source) => this.lookup(source, object.metadata.namespace) ?? []);
  }

  /** Whether a store or generator logs in as the operator, with no credentials of its own. */
  usesOperatorIdentity(object: External): boolean {
    return needsOperatorIdentity(object.kind === "ClusterSecretStore" ? { ...object, kind: "SecretStore" } : object);
  }

  /** What `--operator-identity-namespaces` must hold for all to go on working. */
  identityNamespaces(): string[] {
    const needing = new Set(this.all.filter((object) => needsOperatorIdentity(object)));
    const users = this.all.filter(
      (object) => needing.has(object) || this.sourcesOf(object).some((source) => needing.has(source)),
    );
    return [...new Set(users.flatMap(({ metadata }) => metadata.namespace ?? []))].sort();
  }

  /** The ServiceAccounts as which a store or generator logs in. */
  accountsOf({ spec, metadata }: External): Live[] {
    return [...accountReferences(spec)].flatMap(({ name, namespace = metadata.namespace }) =>
      this.inventory.serviceAccounts.filter(
        (account) =>
          account.metadata.name === name && (namespace ?? account.metadata.namespace) === account.metadata.namespace,
      ),
    );
  }
}

function* accountReferences(value: unknown): Generator<ObjectName> {
  for (const [field, inner] of typeof value === "object" && value ? Object.entries<unknown>({ ...value }) : []) {
    if (/^serviceAccount(Ref)?$/.test(field) && typeof inner === "object" && inner) yield inner as ObjectName;
    else yield* accountReferences(inner);
  }
}
