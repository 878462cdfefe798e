import { Lru } from "./lru.js";

export function memoize(compute, size) {
  const cache = new Lru(size);
  return (key) => {
    if (!cache.get(key)) {
      cache.set(key, compute(key));
    }
    return cache.get(key);
  };
}
