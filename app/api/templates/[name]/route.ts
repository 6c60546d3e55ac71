import { respond } from '@/app/_server/doors';
import { getTemplate } from '@/lib/services/import/templates';

export function GET(
  _request: Request,
  { params }: { params: Promise<{ name: string }> },
): Promise<Response> {
  return respond(async (actor) => {
    const { name } = await params;
    // Only one of our own few names gets past this line.
    const template = await getTemplate(actor, name);
    return new Response(template, {
      headers: { 'content-disposition': `attachment; filename="${name}"` },
    });
  });
}
