// The step that shows what the switch would change, while the old tools still run.
import { TOOLS } from "../operator/replaced-tools.ts";
import { untilReplaceable } from "./handover.ts";
import type { Inventory } from "./inventory.ts";
import { code, step, VALUES_FILE, type MigrationStep } from "./step.ts";
import type { ChartValues } from "./values.ts";

const quoted = (word: string) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

/** The flags that the chart makes of these values, less those for ports and the Lease. */
function flagsFor(values: ChartValues): Record<string, string | undefined> {
  const enabled = Object.entries(values).filter(
    ([name, value]) => TOOLS.some(({ feature }) => feature === name) && (value as { enabled: boolean }).enabled,
  );
  return {
    features: enabled.map(([name]) => name).join(),
    namespaces: values.namespaces?.join(),
    "label-selector": values.labelSelector,
    "key-namespace": values.sealed.keyNamespace,
    "encryption-namespace": values.encrypted.namespace,
    ...values.flags,
  };
}

/**
 * No cluster shows whether this was done, so it is asked for until Sealwright is installed.
 * @param storeClass the class that the stores still have, if the values name another.
 */
export function preview(
  { destination, moving }: Inventory,
  values: ChartValues,
  { installed, invocation, storeClass }: { installed: boolean; invocation: string; storeClass: string | undefined },
): MigrationStep {
  const { name, namespace, features } = destination;
  const flags = Object.entries<string | undefined>({
    ...flagsFor(values),
    ...(storeClass && { "controller-class": storeClass }),
  });
  const words = flags.flatMap(([flag, value]) => (value === undefined ? [] : quoted(`--${flag}=${value}`)));
  // A release that runs other features already cannot be the one that runs nothing.
  const release = features.length > 0 ? `${name.slice(0, 48)}-diff` : name;
  const settings = ["diff.only=true", ...(storeClass ? [quoted(`flags.controller-class=${storeClass}`)] : [])];
  const manual = [
    "This only reads. It exits 1 if a Secret would change or an object be refused: settle those first.",
    ...(values.sops ? ["For SopsSecrets, set SOPS_AGE_KEY_FILE to a file with the operator's age identities."] : []),
    ...code(`POD_NAMESPACE=${namespace} sealwright diff ${words.join(" ")}`),
    "If only the cluster can reach a store, run it as a Job. Add your image's name to the saved values:",
    ...code(`${invocation} -o values > ${VALUES_FILE}`),
    ...code(
      `helm upgrade ${release} deploy/chart -n ${namespace} --install --create-namespace -f ${VALUES_FILE} --set ${settings.join()}`,
    ),
    ...(release === name ? [] : [`That release has a ServiceAccount of its own. Uninstall it afterwards.`]),
  ];
  return step("diff", "See what would change", installed ? {} : { manual, waitsFor: moving.flatMap(untilReplaceable) });
}
