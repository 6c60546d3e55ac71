import { invalid } from '@/lib/model/errors';
import { API_ROOT, type Endpoint, parameterIn } from './endpoint';
import { ENDPOINTS } from './endpoints';

function segmentsOf({ path }: Endpoint): string[] {
  return (API_ROOT + path).split('/');
}

/** One for each method that the path has. */
export function endpointsAt(pathname: string): Endpoint[] {
  const given = pathname.split('/');
  return ENDPOINTS.filter((endpoint) => {
    const segments = segmentsOf(endpoint);
    return (
      segments.length === given.length &&
      segments.every((segment, index) => segment === given[index] || parameterIn(segment))
    );
  });
}

export function readParameters(endpoint: Endpoint, pathname: string): Record<string, string> {
  const given = pathname.split('/');
  const parameters: Record<string, string> = {};
  for (const [index, segment] of segmentsOf(endpoint).entries()) {
    const name = parameterIn(segment);
    if (!name) continue;
    try {
      parameters[name] = decodeURIComponent(given[index] ?? '');
    } catch {
      throw invalid(`${name}: This is not percent-encoded UTF-8.`, name);
    }
  }
  return parameters;
}
