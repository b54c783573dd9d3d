/** Orders nodes so that each follows its dependencies, and otherwise as given; or finds a cycle. */
export function dependencyOrder<Node>(
  nodes: Iterable<Node>,
  dependenciesOf: (node: Node) => Node[],
): { order: Node[]; cycle?: Node[] } {
  const done = new Set<Node>();
  const path = new Set<Node>();
  const visit = (node: Node): Node[] | undefined => {
    if (done.has(node)) return undefined;
    if (path.has(node)) return [...[...path].slice([...path].indexOf(node)), node];
    path.add(node);
    for (const dependency of dependenciesOf(node)) {
      const cycle = visit(dependency);
      if (cycle) return cycle;
    }
    path.delete(node);
    done.add(node);
    return undefined;
  };
  for (const node of nodes) {
    const cycle = visit(node);
    if (cycle) return { order: [], cycle };
  }
  return { order: [...done] };
}

/** The nodes that depend, directly or not, on one of `sources`. `order` puts dependencies first. */
export function dependantsOf<Node>(sources: Node[], order: Node[], dependenciesOf: (node: Node) => Node[]): Set<Node> {
  const reached = new Set(sources);
  const dependants = new Set<Node>();
  for (const node of order) {
    if (!dependenciesOf(node).some((dependency) => reached.has(dependency))) continue;
    reached.add(node);
    dependants.add(node);
  }
  return dependants;
}
