// A small controller on the official JavaScript client. For each ConfigMap with the label "mirror" it keeps
// a Secret of the same name and data, and a finalizer lets it delete that first.
// With the argument "stamp" it has a bug: it writes the time at every pass.
import { CoreV1Api, KubeConfig, makeInformer } from '@kubernetes/client-node';

const namespace = 'default';
const finalizer = 'example.com/mirror';
const config = new KubeConfig();
config.loadFromDefault();
const api = config.makeApiClient(CoreV1Api);

const unless = (code, promise) => promise.catch((error) => (error.code === code ? undefined : Promise.reject(error)));

async function reconcile(name) {
  let source = await unless(404, api.readNamespacedConfigMap({ namespace, name }));
  if (!source) return;
  const save = () => api.replaceNamespacedConfigMap({ namespace, name, body: source });
  if (source.metadata.deletionTimestamp) {
    await unless(404, api.deleteNamespacedSecret({ namespace, name }));
    source.metadata.finalizers = source.metadata.finalizers.filter((other) => other !== finalizer);
    return save();
  }
  if (!source.metadata.finalizers?.includes(finalizer)) {
    source.metadata.finalizers = [...(source.metadata.finalizers ?? []), finalizer];
    source = await save();
  }
  const body = { metadata: { name }, stringData: source.data };
  if (!(await unless(404, api.replaceNamespacedSecret({ namespace, name, body })))) {
    await api.createNamespacedSecret({ namespace, body });
  }
  if (process.argv[2] === 'stamp') {
    source.metadata.annotations = { seen: String(performance.now()) };
    await save();
  }
}

const waiting = new Set();
let worker = Promise.resolve();

function enqueue(name) {
  if (waiting.has(name)) return;
  waiting.add(name);
  worker = worker.then(() => {
    waiting.delete(name);
    return reconcile(name).catch(() => void setTimeout(enqueue, 200, name));
  });
}

const list = () => api.listNamespacedConfigMap({ namespace, labelSelector: 'mirror' });
const informer = makeInformer(config, `/api/v1/namespaces/${namespace}/configmaps`, list, 'mirror');
const start = () => informer.start().catch(() => setTimeout(start, 200));
informer.on('change', (object) => enqueue(object.metadata.name));
informer.on('error', () => setTimeout(start, 200));
start();
