import { Link, Route, Switch } from "wouter";
import { AccountContext } from "./api/account";
import { api, isSignedOut } from "./api/client";
import { Empty, Loaded } from "./components/Loaded";
import { Page } from "./components/Page";
import { Shell } from "./shell/Shell";
import { AccountView } from "./views/account/AccountView";
import { SignInView } from "./views/account/SignInView";
import { AlertsView } from "./views/alerts/AlertsView";
import { AskView } from "./views/ask/AskView";
import { CalendarView } from "./views/calendar/CalendarView";
import { DocumentView } from "./views/document/DocumentView";
import { EntityView } from "./views/entity/EntityView";
import { HomeView } from "./views/home/HomeView";
import { ScreeningView } from "./views/screening/ScreeningView";
import { SearchView } from "./views/search/SearchView";
import { SourcesView } from "./views/sources/SourcesView";
import { StoryView } from "./views/story/StoryView";
import { TryView } from "./views/try/TryView";
import { WatchlistsView } from "./views/watchlists/WatchlistsView";

export function App() {
  // Asking again would blank the sign-in form while the user fetches a password from another window.
  const account = api.useQuery("get", "/api/me", {}, { refetchOnWindowFocus: false, refetchOnReconnect: false });
  if (isSignedOut(account.error)) return <SignInView />;
  return (
    <Loaded query={account}>
      {(signedIn) => (
        <AccountContext value={signedIn}>
          <Shell>
            <Views />
          </Shell>
        </AccountContext>
      )}
    </Loaded>
  );
}

function Views() {
  return (
    <Switch>
      <Route path="/" component={HomeView} />
      <Route path="/search" component={SearchView} />
      <Route path="/ask" component={AskView} />
      <Route path="/documents/:id">{({ id }) => <DocumentView key={id} id={decodeURIComponent(id)} />}</Route>
      <Route path="/stories/:id">{({ id }) => <StoryView key={id} id={decodeURIComponent(id)} />}</Route>
      <Route path="/entity" component={EntityView} />
      <Route path="/watchlists" component={WatchlistsView} />
      <Route path="/screening" component={ScreeningView} />
      <Route path="/calendar" component={CalendarView} />
      <Route path="/alerts" component={AlertsView} />
      <Route path="/sources" component={SourcesView} />
      <Route path="/try" component={TryView} />
      <Route path="/account" component={AccountView} />
      <Route>
        <Page title="Not found">
          <Empty icon="search" title="There is no page at this address">
            <Link href="/">Go to the top stories</Link>
          </Empty>
        </Page>
      </Route>
    </Switch>
  );
}
