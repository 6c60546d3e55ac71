export interface SearchHit {
  kind: 'host' | 'vm' | 'flavor';
  cluster: string;
  name: string;
  /** A VM's id, and otherwise the name. */
  key: string;
}
